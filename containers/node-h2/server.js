const fs = require("fs");
const http2 = require("http2");
const echo = require("./echo.js");

const identity = { cert: fs.readFileSync("/tmp/cert.pem"), key: fs.readFileSync("/tmp/key.pem") };
http2.createServer(echo).listen(Number(process.argv[2]), "127.0.0.1");
http2.createSecureServer(identity, echo).listen(Number(process.argv[3]), "127.0.0.1");
