package gate

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

const workflowsDir = ".github/workflows"

// walk visits the files below a folder of the root, but none in the folders that skip names.
func (r *run) walk(dir string, skip func(name string) bool, visit func(rel string)) {
	_ = fs.WalkDir(os.DirFS(string(r.Root)), dir, func(rel string, e fs.DirEntry, err error) error { // It returns no error but SkipDir.
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			r.about(rel).ReportUnreadable(err).Hint("mend or remove it")
		case !e.IsDir():
			visit(rel)
		case rel != dir && skip(e.Name()):
			return fs.SkipDir
		}
		return nil
	})
}

func (r *run) checkWorkflows() {
	count := 0
	r.walk(workflowsDir, isForeign, func(rel string) {
		if extension := path.Ext(rel); extension != ".yml" && extension != ".yaml" {
			return
		}
		count++
		file, root, _ := r.openYAML(rel)
		for _, job := range root.Get("jobs").Members() {
			checkUses(file, job.Value.Get("uses"))
			for _, step := range job.Value.Get("steps").Items() {
				checkUses(file, step.Get("uses"))
			}
		}
	})
	if r.count(count, "workflow"); count == 0 {
		r.about(workflowsDir).Report(nothingToCheck, "there are no workflows").So("Nothing runs this gate on a push.").Hint("add one that runs skillspec verify --check")
	}
}

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdefABCDEF") == ""
}

func checkUses(file *report.File, uses *document.Node) {
	const effect = "Whoever can move that name decides what runs with your secrets."
	action := strings.TrimSpace(uses.Str())
	_, ref, _ := strings.Cut(action, "@")
	switch {
	case uses == nil || strings.HasPrefix(action, "./"):
	case strings.HasPrefix(action, "docker://"):
		if digest, ok := strings.CutPrefix(ref, "sha256:"); !ok || !isHex(digest, 64) {
			file.At(uses.Offset, actionPin, "%s is not pinned to a digest", text.Quote(action)).So(effect).Hint("end it with @sha256: and the image's digest")
		}
	case !isHex(ref, 40):
		file.At(uses.Offset, actionPin, "%s is not pinned to a commit", text.Quote(action)).So(effect).Hint("put the commit's 40 digits after the @, and the version in a comment")
	default:
		// After an alias, the comment stands at the anchor.
		line, _, _ := strings.Cut(file.Content[uses.Offset:], "\n")
		if _, comment, _ := strings.Cut(line, "#"); !strings.ContainsAny(comment, "0123456789") && !strings.HasPrefix(line, "*") {
			file.At(uses.Offset, actionVersion, "no comment gives the version of this commit").So("Nobody can see how old it is.").Hint("end the line with one such as # v4")
		}
	}
}
