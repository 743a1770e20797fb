package copilottest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/gustlock/gustlock/internal/fspath"
)

// Version is the Copilot CLI that the tests run.
const Version = "1.0.102"

// GH is the GitHub CLI that the tests and the benchmark run, for [Conda].
const GH = "gh=2.102.0"

const powerShellVersion = "7.6.6"

// Tests change the environment, so what installing needs is taken at once.
var (
	environment      = os.Environ()
	cacheDir, _      = os.UserCacheDir()
	inCI             = os.Getenv("CI") == "true"
	installedCopilot = sync.OnceValues(installCopilot)
)

// Skip skips a test for want of a program, except under CI=true, where it fails.
func Skip(t testing.TB, why error) {
	t.Helper()
	if inCI {
		t.Fatalf("CI=true, so this test may not skip: %v", why)
	}
	t.Skipf("skipped: %v", why)
}

// PowerShell returns the path of pwsh. Where there is none, micromamba installs
// it from conda-forge into the user's cache; without that too it calls [Skip].
func PowerShell(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("pwsh"); err == nil {
		return path
	}
	bin, err := Conda("powershell=" + powerShellVersion)
	return filepath.Join(need(t, bin, err), "pwsh")
}

func need(t testing.TB, path string, err error) string {
	t.Helper()
	if errors.Is(err, exec.ErrNotFound) {
		Skip(t, err)
	} else if err != nil {
		t.Fatal(err)
	}
	return path
}

// cached runs an installer once for a folder in the user's cache.
func cached(name, installer string, args func(dir string) []string) (string, error) {
	dir := filepath.Join(cacheDir, "gustlock", name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock")) // Packages are tested in parallel.
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	done := filepath.Join(dir, "installed")
	if fspath.Exists(done) {
		return dir, nil
	}
	cmd := exec.Command(installer, args(dir)...)
	cmd.Env = environment
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot install %s: %w\n%s", name, err, out)
	}
	return dir, os.WriteFile(done, nil, 0o644)
}

// NPM installs a package, given with its version, into the user's cache once,
// and returns its node_modules folder.
func NPM(spec string) (string, error) {
	dir, err := cached(strings.NewReplacer("/", "-", "@", "-").Replace(strings.TrimPrefix(spec, "@")), "npm", func(dir string) []string {
		return []string{"install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", spec}
	})
	return filepath.Join(dir, "node_modules"), err
}

// Copilot returns the path of the real CLI, installing it if need be.
func Copilot() (string, error) { return installedCopilot() }

func installCopilot() (string, error) {
	modules, err := NPM("@github/copilot@" + Version)
	if err != nil {
		return "", err
	}
	programs, _ := filepath.Glob(filepath.Join(modules, "@github", "copilot-*", "copilot*"))
	if len(programs) == 0 {
		return "", errors.New("the npm package holds no program for this system")
	}
	return programs[0], nil
}

// Conda installs a package of conda-forge, given as name=version, into the
// user's cache once, and returns its bin folder.
func Conda(spec string) (string, error) {
	installer := "micromamba"
	if _, err := exec.LookPath(installer); err != nil {
		installer = "conda" // GitHub's runners have this one, which takes the same arguments.
	}
	dir, err := cached(strings.ReplaceAll(spec, "=", "-"), installer, func(dir string) []string {
		return []string{"create", "--yes", "--prefix", filepath.Join(dir, "env"), "--override-channels", "--channel", "conda-forge", spec}
	})
	return filepath.Join(dir, "env", "bin"), err
}
