# The processor reads its own module, and fills in the facts of the server.
$house = file('house/name')

file { '/etc/motd':
  content => "Welcome to ${facts['networking']['hostname']}, in ${house}.\n",
}
