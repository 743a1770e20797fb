package skillspeccli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

const (
	configFile = ".github/skillspec.yaml"
	everyRule  = "all"
)

// silence holds, by rule, the paths for which it is not reported.
type silence struct {
	root     string
	patterns map[string][]string
}

func loadSilence(root string, flags []string) (silence, error) {
	s := silence{root, map[string][]string{}}
	for _, flag := range flags {
		rule, pattern, ok := strings.Cut(flag, ":")
		if !ok {
			pattern = "**"
		}
		if err := s.add(rule, pattern); err != nil {
			return s, fmt.Errorf("--ignore: %w", err)
		}
	}
	path := root + "/" + configFile
	content, err := smallfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return s, nil
	} else if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	if offset, err := s.parse(content); err != nil {
		line, column := diag.Position(content, offset)
		return s, fmt.Errorf("%s:%d:%d: %w", path, line, column, err)
	}
	return s, nil
}

func (s silence) parse(content string) (offset int, err error) {
	config, syntax := document.ParseYAML(content)
	if syntax != nil {
		return syntax.Offset, syntax
	}
	if config == nil {
		return 0, nil
	}
	for _, member := range config.Members() {
		if member.Key.Text() != "ignore" {
			return member.Key.Offset, fmt.Errorf("unknown setting %s; %s", text.Quote(member.Key.Text()), text.Suggest(member.Key.Text(), []string{"ignore"}))
		}
	}
	if violations := spec.Named("skillspec.schema.json").Check(config); len(violations) > 0 {
		return violations[0].Node.Offset, errors.New(violations[0].Message)
	}
	for _, member := range config.Get("ignore").Members() {
		patterns := member.Value.Items()
		if member.Value.Kind() == document.String {
			patterns = []*document.Node{member.Value}
		}
		for _, pattern := range patterns {
			if err := s.add(member.Key.Text(), pattern.Text()); err != nil {
				return member.Key.Offset, err
			}
		}
	}
	return 0, nil
}

func (s silence) add(rule, pattern string) error {
	if _, err := findRule(rule); err != nil && rule != everyRule {
		return err
	}
	// Matching is exponential in braces.
	if pattern == "" || strings.Contains(pattern, `\`) || strings.Count(pattern, "{") > 3 || !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%s is no pattern; use forward slashes, and close each [ and {", text.Quote(pattern))
	}
	rule = strings.ToLower(rule)
	s.patterns[rule] = append(s.patterns[rule], strings.TrimSuffix(strings.TrimPrefix(pattern, "./"), "/"))
	return nil
}

func (s silence) apply(findings []*report.Finding) []*report.Finding {
	return slices.DeleteFunc(findings, func(f *report.Finding) bool {
		path, ok := fspath.Rel(f.File, s.root)
		if !ok {
			path = f.File
		}
		matches := func(pattern string) bool {
			return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
		}
		return slices.ContainsFunc(s.patterns[f.Rule], matches) || slices.ContainsFunc(s.patterns[everyRule], matches)
	})
}
