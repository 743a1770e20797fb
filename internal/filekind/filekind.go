// Package filekind says what a name tells about a file, where git cannot.
package filekind

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	generatedDirs text.Words = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .eggs " +
		".hypothesis .ipynb_checkpoints htmlcov .nyc_output .next .nuxt .svelte-kit .angular .astro .turbo .vite .parcel-cache " +
		".docusaurus .sass-cache .cache .dart_tool .stack-work .zig-cache zig-cache CMakeFiles DerivedData .pnpm-store"
	lockFiles text.Words = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock go.sum go.work.sum Cargo.lock " +
		"poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock Gemfile.lock composer.lock packages.lock.json gradle.lockfile mix.lock " +
		"pubspec.lock Podfile.lock Package.resolved flake.lock .terraform.lock.hcl"
)

// IsGeneratedDir reports a folder that never holds anything that a tool cannot make again.
func IsGeneratedDir(name string) bool {
	return generatedDirs.Has(name) || strings.HasSuffix(name, ".egg-info") || strings.HasPrefix(name, "cmake-build-")
}

// IsLockFile reports a package manager's record of versions.
func IsLockFile(file string) bool { return lockFiles.Has(path.Base(file)) }

// IsPackage reports a folder that has a build of its own.
func IsPackage(dir string) bool {
	const manifests = "package.json go.mod Cargo.toml pyproject.toml setup.py Gemfile pom.xml build.gradle build.gradle.kts CMakeLists.txt Makefile"
	return slices.ContainsFunc(strings.Fields(manifests), func(name string) bool { return fspath.Exists(dir + "/" + name) })
}
