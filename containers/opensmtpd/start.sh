#!/bin/sh
# Usage: start.sh CONFIGURATION [KEY_FOLDER]
set -eu
if [ -n "${2-}" ]; then
    # It refuses a key that others can read, and TLS without a file of authorities.
    chmod 600 "$2/key.pem"
    install -D "$2/cert.pem" /etc/ssl/certs/ca-certificates.crt
fi
exec smtpd -d -f "$1"
