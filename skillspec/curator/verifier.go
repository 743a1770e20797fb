package curator

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

// blocked is a refusal that goes into the log.
type blocked struct{ error }

// verify lets a skill become active. A verifier is an id from a fixed list, never a command.
func (r *run) verify(s *skill, caller string) error {
	named := s.read().Root.Get("verifier")
	if kind := named.Kind(); kind == document.Missing || kind == document.Null {
		return nil
	}
	id := strings.TrimSpace(named.Text())
	if _, known := r.verdicts[id]; !known {
		r.verdicts[id] = r.runVerifier(id)
	}
	if r.verdicts[id] == nil {
		return nil
	}
	r.logf("blocked-by-verifier %s (caller=%s)", s.name, caller)
	return blocked{fmt.Errorf("%s may not become active: its verifier %s %w", s.name, text.Quote(id), r.verdicts[id])}
}

func (r *run) runVerifier(id string) error {
	if !skillspec.Verifiers.Has(id) {
		return fmt.Errorf("is unknown; %s", text.Suggest(id, strings.Fields(string(skillspec.Verifiers))))
	}
	ctx, cancel := context.WithTimeout(r.ctx, 10*time.Minute)
	defer cancel()
	// Under cron, PATH may be anything or nothing.
	dirs := append(filepath.SplitList(os.Getenv("PATH")), "/usr/local/bin", "/usr/bin", "/bin")
	bash := ""
	for _, dir := range dirs {
		if found, err := exec.LookPath(filepath.Join(dir, "bash")); err == nil && filepath.IsAbs(dir) {
			bash = cmp.Or(bash, found)
		}
	}
	cmd := exec.CommandContext(ctx, cmp.Or(bash, "bash"), "scripts/verify-traceability.sh", "requirements/sample")
	cmd.Dir, cmd.WaitDelay = string(r.Root), time.Second
	cmd.Env = append(os.Environ(), "DOJO_ROOT="+string(r.Root), "PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
	out, err := cmd.CombinedOutput()
	if err != nil {
		said := strings.TrimSpace(string(out))
		return fmt.Errorf("failed (%w): %s", err, text.Clip(said[strings.LastIndexByte(said, '\n')+1:], 300))
	}
	return nil
}
