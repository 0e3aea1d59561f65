file { '/etc/motd':
  ensure => absent,
}
