package viewer

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

// With Trusted Types and no policy, the browser refuses to parse any string as HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard holds what is true of every request, for the page or for data.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		switch {
		case !isLoopback(r.Host):
			refuse(w, http.StatusForbidden, "the viewer answers only as 127.0.0.1, localhost or [::1]")
		case r.Method != http.MethodGet:
			header.Set("Allow", http.MethodGet)
			refuse(w, http.StatusMethodNotAllowed, "the viewer answers only GET")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback keeps out a site whose name was pointed at this machine. Any port will do, for SSH tunnels.
func isLoopback(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == "127.0.0.1" || name == "localhost" || name == "::1"
}

// requireToken takes no cookie, since a browser would send that to every port of the machine.
func requireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given := cmp.Or(r.URL.Query().Get("token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the token is missing or wrong; use the one that `gustlock history serve` prints")
			return
		}
		next.ServeHTTP(w, r)
	})
}
