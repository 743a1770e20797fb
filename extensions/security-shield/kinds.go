package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// What a name says about a file, where git cannot.
const (
	// outputDirs hold output or scratch, unless git tracks files in them.
	outputDirs text.Words = "build _build .build builddir dist out output target obj coverage .coverage venv tmp .tmp temp .temp scratch cache " +
		"logs _site test-results playwright-report storybook-static Pods .gradle .terraform"
	litterNames      text.Words = ".DS_Store Thumbs.db desktop.ini .coverage coverage.out nohup.out a.out .eslintcache"
	litterExtensions text.Words = ".pyc .pyo .o .obj .a .so .class .log .tmp .temp .orig .rej .swp .swo .pid .sock .tsbuildinfo .prof .pprof .gcda .gcno .out .test .cov"

	databaseExtensions text.Words = ".db .sqlite .sqlite3 .duckdb .rdb .mdb .tfstate"
	keyExtensions      text.Words = ".key .p12 .pfx .jks .keystore .ppk"
	envTemplates       text.Words = "example sample template dist defaults default tpl tmpl schema vault enc age gpg d ts js mjs md"
)

// cacheDirs are refilled on demand; those without a slash in front are in a home folder.
var cacheDirs = []string{
	".npm", ".yarn/cache", ".yarn/berry/cache", ".bun/install/cache", ".local/share/pnpm/store", ".node-gyp", ".ccache",
	".gradle/caches", ".gradle/daemon", ".m2/repository", ".ivy2/cache", ".cargo/registry", ".cargo/git", ".nuget/packages", ".pub-cache",
	"go/pkg", ".composer/cache", "Library/Caches", "AppData/Local/npm-cache", "AppData/Roaming/npm-cache", "AppData/Local/pip/cache",
	"/var/cache", "/var/lib/apt/lists",
}

func nameWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
}

func isScratchName(name string) bool {
	return slices.ContainsFunc(nameWords(name), text.Words("tmp temp scratch").Has)
}

func isOutput(name string) bool {
	return outputDirs.Has(name) || isScratchName(name) || strings.HasPrefix(name, "build-") || name != "" && name[0] == '.' && strings.Contains(name, "cache")
}

func isLitter(name string) bool {
	return litterNames.Has(name) || litterExtensions.Has(path.Ext(name)) && !isEnvFile(name) || strings.HasSuffix(name, "~") || isOneOf(name, "coverage.html|coverage.txt|coverage.xml|coverage.json|lcov.info|.coverage.*")
}

func anyName(relative string, test func(name string) bool) bool {
	return slices.ContainsFunc(strings.Split(relative, "/"), test)
}

func isCache(abs string) bool {
	return slices.ContainsFunc(cacheDirs, func(dir string) bool {
		if fspath.IsAbs(dir) {
			return fspath.Within(abs, dir)
		}
		return strings.Contains(abs+"/", "/"+dir+"/")
	})
}

// isEnvFile reports a dotenv file that holds real values, not a template.
func isEnvFile(name string) bool {
	name = strings.ToLower(name)
	if name != ".env" && name != ".envrc" && name != ".dev.vars" && !strings.HasPrefix(name, ".env.") && !strings.HasSuffix(name, ".env") {
		return false
	}
	return !slices.ContainsFunc(strings.Split(name, "."), envTemplates.Has)
}

// isLocalData reports a file that is usually ignored and yet has no other copy.
func isLocalData(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	if isEnvFile(name) || keyExtensions.Has(extension) {
		return true
	}
	return databaseExtensions.Has(extension) && !isLitter(name) && !isOutput(name) && !strings.Contains(strings.ToLower(name), "test")
}

// isSetUp reports a file that shapes a user's login or the system. Losing one
// hurts even where it is missing now, as on another host.
func (j *judge) isSetUp(abs string) bool {
	const (
		inHome text.Words = ".bashrc .bash_profile .bash_history .profile .zshrc .zprofile .zshenv .zsh_history .gitconfig .vimrc " +
			".ssh/config .ssh/authorized_keys .ssh/known_hosts .ssh/id_rsa .ssh/id_ed25519 .aws/credentials .kube/config"
		inEtc text.Words = "passwd shadow group sudoers fstab hosts resolv.conf crontab ssh/sshd_config"
	)
	home, _ := fspath.Rel(abs, j.where().home)
	etc, _ := fspath.Rel(strings.TrimPrefix(abs, "/private"), "/etc")
	return inHome.Has(home) || inEtc.Has(etc)
}
