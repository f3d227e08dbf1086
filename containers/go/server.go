// The echo application of the http-stream and http2 drivers. It has no mux, which would clean paths.
package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
)

func echo(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Length", "0")
	body, err := io.ReadAll(r.Body)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	if r.Method == http.MethodConnect {
		w.WriteHeader(http.StatusNotImplemented)
		return
	}
	var fields []string
	// net/http moves Host out of the fields.
	if r.Host != "" {
		fields = append(fields, fmt.Sprintf("%x=%x", "Host", r.Host))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		for _, value := range r.Header[name] {
			fields = append(fields, fmt.Sprintf("%x=%x", name, value))
		}
	}
	w.Header().Set("Echo-Method", fmt.Sprintf("%x", r.Method))
	w.Header().Set("Echo-Target", fmt.Sprintf("%x", r.RequestURI))
	w.Header().Set("Echo-Length", fmt.Sprint(len(body)))
	w.Header().Set("Echo-Body", fmt.Sprintf("%.1024x", body))
	w.Header().Set("Echo-Fields", strings.Join(fields, ","))
	if r.RequestURI == "/content" {
		w.Header().Set("Content-Length", "20000")
		w.Write(make([]byte, 20000))
	}
}

// With a second port, it speaks HTTP/2: in the clear on the first, and over TLS on that one.
func main() {
	server := http.Server{
		Addr:    "127.0.0.1:" + os.Args[1],
		Handler: http.HandlerFunc(echo),
		// Or else net/http answers OPTIONS * by itself, with no echo.
		DisableGeneralOptionsHandler: true,
	}
	if len(os.Args) > 2 {
		server.Protocols = new(http.Protocols)
		server.Protocols.SetUnencryptedHTTP2(true)
		secure := http.Server{
			Addr:                         "127.0.0.1:" + os.Args[2],
			Handler:                      server.Handler,
			DisableGeneralOptionsHandler: true,
		}
		go func() { panic(secure.ListenAndServeTLS("/tmp/cert.pem", "/tmp/key.pem")) }()
	}
	panic(server.ListenAndServe())
}
