package scaffold

import (
	"errors"
	"os"

	"github.com/gustlock/gustlock"
	"github.com/gustlock/gustlock/skillspec"
)

const (
	planScaffold = `# Task Plan

> Replace the steps before you change any code, and tick each one off once it is shown to work.

## Current Task

## Plan

- [ ] Step 1
- [ ] Step 2
- [ ] Step 3

## Review
`
	lessonsScaffold = `# Lessons Learned

> Add an entry after each correction. When a mistake comes back, raise its count instead.

## Lesson Log

<!--
- date: 2026-01-31
  error_type: test-gap
  trigger: What showed the mistake
  root_cause: Why it happened
  fix: What mended it
  rule: What to do from now on
  occurrences: 1
  status: active
  related_skill: debugging
-->

## Metrics

| Metric | Value |
| --- | --- |
| Lessons logged | 0 |
| Lessons that recurred | 0 |
| Lessons resolved | 0 |
| Skills amended | 0 |
`
)

func ourTemplate() string {
	template, _ := gustlock.Content.ReadFile(skillspec.TemplateFile) // It is embedded.
	return string(template)
}

// Init adds what the root lacks to be a dojo whose skills Copilot loads.
func Init(root skillspec.Root) (o Outcome, err error) {
	files := [][2]string{{skillspec.PlanFile, planScaffold}, {skillspec.LessonsFile, lessonsScaffold}, {skillspec.TemplateFile, ourTemplate()}}
	if entries, _ := os.ReadDir(root.Path(skillspec.SkillsDir)); len(entries) == 0 {
		files = append(files, [2]string{skillspec.SkillsDir + "/.gitkeep", ""}) // Git keeps no empty folder, and the link would dangle.
	}
	for _, file := range files {
		if err := root.Confine(root.Path(file[0])); err != nil {
			o.notef("%v", err)
		} else if err := o.create(root.Path(file[0]), file[1]); err != nil {
			return o, err
		}
	}
	generated, err := root.Load(nil).Generate()
	if errors.Is(err, skillspec.ErrIndexShape) {
		o.notef("%v", err)
	} else if err != nil {
		return o, err
	}
	for _, file := range generated {
		if file.Exists && !file.IsCurrent() {
			o.notef("%s is out of date; run skillspec index", root.Rel(file.Path))
		} else if err := o.create(file.Path, file.New); err != nil {
			return o, err
		}
	}
	err = o.makeLoad(root)
	return o, err
}
