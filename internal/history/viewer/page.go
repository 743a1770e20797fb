package viewer

import (
	"cmp"
	"embed"
	"net/http"
	"path"
	"strings"
)

//go:embed page
var pageFiles embed.FS

// servePage needs no token: the files hold no data, and tell a visitor how to get in.
func servePage(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	content, err := pageFiles.ReadFile("page/" + name)
	if err != nil {
		refuse(w, http.StatusNotFound, "there is no such page")
		return
	}
	w.Header().Set("Content-Type", contentType(name)+"; charset=utf-8")
	_, _ = w.Write(content) // The browser has gone.
}

// contentType does not ask package mime, which on Windows believes a registry that often calls scripts plain text.
func contentType(name string) string {
	switch path.Ext(name) {
	case ".js":
		return "text/javascript"
	case ".css":
		return "text/css"
	case ".svg":
		return "image/svg+xml"
	}
	return "text/html"
}
