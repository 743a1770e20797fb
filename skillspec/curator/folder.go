package curator

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gustlock/gustlock/skillspec"
)

// survey is what a look at a skill's files tells without reading them.
type survey struct {
	edited      time.Time
	fingerprint string // changes with any edit
	holdsHumans bool   // another SKILL.md lies within, which no agent made
}

func surveyFolder(dir string) survey {
	var s survey
	hash := sha256.New()
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error { // What cannot be read stops the backup.
		fmt.Fprintln(hash, path[len(dir):])
		if err != nil || e.IsDir() {
			return nil
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() { // For a link, it is the target that people edit.
			s.edited = latest(s.edited, info.ModTime().UTC().Truncate(time.Second))
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
		if e.Name() == skillspec.FileName && len(path) > len(dir+"/"+skillspec.FileName) {
			inner, _ := skillspec.Read(filepath.ToSlash(path))
			s.holdsHumans = s.holdsHumans || !inner.IsAgentMade()
		}
		return nil
	})
	s.fingerprint = fmt.Sprintf("%x", hash.Sum(nil)[:16])
	return s
}

func digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// treeDigest covers the names, modes, bytes and links at and below a path, with skillText, if
// it is given, for its SKILL.md. What cannot be read is like nothing else.
func treeDigest(top string, skillText *string) string {
	hash := sha256.New()
	_ = filepath.WalkDir(top, func(path string, e fs.DirEntry, err error) error { // Errors go into the digest.
		var content []byte
		var info fs.FileInfo
		if err == nil {
			info, err = e.Info()
		}
		switch {
		case os.IsNotExist(err):
			return nil
		case err != nil || e.IsDir():
		case skillText != nil && filepath.ToSlash(path[len(top):]) == "/"+skillspec.FileName:
			content = []byte(*skillText)
		case e.Type().IsRegular():
			content, err = os.ReadFile(path)
		default:
			var target string
			target, err = os.Readlink(path)
			content = []byte(target)
		}
		if err != nil {
			fmt.Fprintln(hash, path, err)
		} else {
			fmt.Fprintf(hash, "%q %v %d %s", filepath.ToSlash(path[len(top):]), info.Mode(), len(content), content)
		}
		return nil
	})
	return fmt.Sprintf("%x", hash.Sum(nil))
}
