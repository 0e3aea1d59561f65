#!/usr/bin/env bash
# Mounts $device at $location, also after a reboot, or undoes that. $action says which.
# $blank is "true" for a volume that Tutti has made empty, and no other is ever formatted.
set -euo pipefail
PATH+=:/usr/sbin:/sbin
: "${action:?}" "${device:?}" "${location:?}"

# A file system whose start is damaged has a spare superblock within so many bytes.
readonly head=$((256 << 20))

fail() {
  echo "$*" >&2
  exit 1
}

is_mounted() { findmnt --source "$device" --mountpoint "$location" >/dev/null; }

# remember makes the device's line in /etc/fstab that of a type of file system, or with none removes it.
remember() {
  local place=${location//\\/\\134} line
  place=${place// /\\040} place=${place//$'\t'/\\011} place=${place//$'\n'/\\012}
  touch /etc/fstab
  cp --preserve /etc/fstab /etc/fstab.tutti
  {
    while IFS= read -r line || [[ $line ]]; do
      [[ $line == "$device $place "* ]] || printf '%s\n' "$line"
    done </etc/fstab
    # A machine must boot without the volume too.
    [[ ! ${1-} ]] || printf '%s\n' "$device $place $1 defaults,nofail 0 2"
  } >/etc/fstab.tutti
  sync /etc/fstab.tutti
  mv /etc/fstab.tutti /etc/fstab
}

# probe prints one thing that the device's own bytes say of it, if they do.
probe() { blkid --probe --output value --match-tag "$1" "$device" || (($? == 2)); }

await_device() {
  for _ in {1..300}; do
    [[ -e $device ]] && return
    sleep 0.2
  done
  fail "the volume has not appeared at $device within a minute"
}

format_if_blank() {
  local usage written advice="prepare and mount it in the relationship's own add_target"
  usage=$(probe USAGE)
  [[ $usage != filesystem ]] || return 0
  [[ ${blank-} == true ]] || fail "$device is no file system, and Tutti formats only a volume that it has made empty: $advice"
  written=$(head --bytes "$head" "$device" | tr --delete '\0' | wc --bytes)
  [[ ! $usage && $written == 0 ]] || fail "$device holds something, and is no file system: $advice"
  mkfs.ext4 -q "$device"
  echo "made an ext4 file system on $device"
}

if [[ $action == unmount ]]; then
  ! is_mounted || umount "$location"
  remember
  exit
fi

await_device
if ! is_mounted; then
  ! findmnt --source "$device" >&2 || fail "$device is mounted elsewhere"
  ! findmnt --mountpoint "$location" >&2 || fail "something else is mounted at $location"
  mkdir --parents "$location"
  [[ ! $(ls --almost-all "$location") ]] || fail "$location is not empty, and the volume would hide what it holds"
  format_if_blank
  mount "$device" "$location"
fi
type=$(probe TYPE)
remember "$type"
echo "$device is mounted at $location"
