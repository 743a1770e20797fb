// Command makeplugin packs the built programs as a Copilot plugin, for "make plugin".
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gustlock/gustlock"
	"github.com/gustlock/gustlock/extensions"
	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/install"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: makeplugin PROGRAMS-FOLDER MARKETPLACE-FOLDER")
		os.Exit(2)
	}
	if err := pack(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "makeplugin:", err)
		os.Exit(1)
	}
}

func pack(programs, marketplace string) error {
	program, programErr := os.ReadFile(filepath.Join(programs, install.ProgramName()))
	history, historyErr := os.ReadFile(filepath.Join(programs, capture.ProgramName()))
	if err := errors.Join(programErr, historyErr); err != nil {
		return err
	}
	for _, file := range (install.Source{Set: extensions.All(), Program: program, History: history}).MarketplaceFiles(marketplace) {
		if err := os.MkdirAll(filepath.Dir(file.Path), 0o755); err != nil {
			return err
		}
		// Copilot runs the plugin in place, so a session may be starting the program right now.
		if err := atomicfile.Write(file.Path, file.Content, file.Mode); err != nil {
			return err
		}
	}
	skills, err := fs.Sub(gustlock.Content, "skills")
	if err != nil {
		return err
	}
	folder := filepath.Join(install.PluginPath(marketplace), "skills")
	return errors.Join(os.RemoveAll(folder), os.CopyFS(folder, skills))
}
