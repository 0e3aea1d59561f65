#!/usr/bin/env bash
set -euo pipefail

# Starts HAProxy with the present members. One that runs hands over its socket, so no request is lost.
mkdir -p run/members
{
  cat <<CONFIG
global
  maxconn 256
  stats socket unix@run/haproxy.sock mode 600 expose-fd listeners
listen web
  mode http
  bind 127.0.0.1:${port:?}
  balance roundrobin
  timeout connect 5s
  timeout client 30s
  timeout server 30s
  # A request that finds a member stopped goes to another.
  retries 5
  retry-on conn-failure empty-response
  option redispatch 1
CONFIG
  find run/members -type f -exec cat {} +
} >run/haproxy.cfg

takeover=()
if [[ -s run/haproxy.pid ]]; then
  takeover=(-x run/haproxy.sock -sf "$(<run/haproxy.pid)")
fi
PATH=$PATH:/usr/sbin haproxy -D -f run/haproxy.cfg -p run/haproxy.pid "${takeover[@]}"
