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

// Tests change the environment, so what installing needs is taken at once.
var (
	environment      = os.Environ()
	cacheDir, _      = os.UserCacheDir()
	inCI             = os.Getenv("CI") == "true"
	npmPath, noNPM   = exec.LookPath("npm")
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

// Need returns the path of a program, or calls [Skip].
func Need(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, err)
	}
	return path
}

// ErrNoNPM means that a package is not in the cache and cannot be fetched.
var ErrNoNPM = errors.New("npm is not on PATH")

// NPM installs a package, given with its version, into the user's cache once,
// and returns its node_modules folder.
func NPM(spec string) (string, error) {
	dir := filepath.Join(cacheDir, "gustlock", strings.NewReplacer("/", "-", "@", "-").Replace(strings.TrimPrefix(spec, "@")))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock")) // Packages are tested in parallel.
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	done := filepath.Join(dir, "installed")
	if !fspath.Exists(done) {
		if noNPM != nil {
			return "", fmt.Errorf("%w, so %s cannot be installed", ErrNoNPM, spec)
		}
		cmd := exec.Command(npmPath, "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", spec)
		cmd.Env = environment
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("npm install %s: %w\n%s", spec, err, out)
		}
	}
	return filepath.Join(dir, "node_modules"), os.WriteFile(done, nil, 0o644)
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
