// Package killtree stops a program together with all that it started.
package killtree
