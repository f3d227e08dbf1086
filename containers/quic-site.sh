#!/bin/sh
# Makes in ./site what the layer quic-site has in /site, for a server on this host.
set -eu
mkdir -p site/www/dir
cd site
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 \
    -subj /CN=example.test -addext subjectAltName=DNS:example.test -keyout key.pem -out cert.pem
for path in /index.html /a.txt /dir/a.txt; do printf %s $path >www$path; done
