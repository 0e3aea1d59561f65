#!/bin/sh
# Lets Tutti in to a new machine, and gives the machine the host key that Tutti expects.
: "${user?}" "${user_key?}" "${host_key?}" "${host_public_key?}"
set -eu
umask 077
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

# No password matches '*'. With the usual '!', sshd may take the account for locked.
id "$user" >/dev/null 2>&1 || useradd --create-home --shell /bin/sh --password '*' "$user"
home=$(getent passwd "$user" | cut -d: -f6)
mkdir -p "$home/.ssh" /etc/sudoers.d
printf '%s\n' "$user_key" >>"$home/.ssh/authorized_keys"
chown -R "$user" "$home"
printf '%s ALL=(ALL) NOPASSWD: ALL\n' "$user" >"/etc/sudoers.d/$user"
chmod 440 "/etc/sudoers.d/$user"

# The host key comes last, so a machine that shows it is ready.
file=/etc/ssh/ssh_host_ed25519_key
printf '%s\n' "$host_public_key" >"$file.pub"
chmod 644 "$file.pub"
printf '%s' "$host_key" >"$file.new"
mv -f "$file.new" "$file"
! command -v restorecon >/dev/null || restorecon -R "$home" /etc/ssh /etc/sudoers.d || true

# An sshd that has yet to start finds the key by itself.
if [ -d /run/systemd/system ]; then
  systemctl try-reload-or-restart ssh 2>/dev/null || systemctl try-reload-or-restart sshd
elif [ -s /run/sshd.pid ]; then
  kill -HUP "$(cat /run/sshd.pid)"
fi
