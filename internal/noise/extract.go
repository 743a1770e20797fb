package main

import (
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/policy"
)

func extractor(file string) func(content string) []policy.Script {
	switch extension := path.Ext(file); {
	case path.Base(file) == "Makefile" || extension == ".mk":
		return recipes
	case strings.Contains(file, "/.github/workflows/") && (extension == ".yml" || extension == ".yaml"):
		return workflowSteps
	case extension == ".md":
		return fences
	}
	return nil
}

var (
	assignment   = regexp.MustCompile(`(?m)^(?:export )?(\w+)\s*[:?]?=[ \t]*([^#\n]*)`)
	makeVariable = regexp.MustCompile(`\$\$|\$[({](\w+)[)}]|\$[@<^*]`)
	expression   = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)
	fence        = regexp.MustCompile("(?ms)^[ ]*```[ ]*(sh|bash|shell|console|zsh|powershell|pwsh)[ ]*\n(.*?)^[ ]*```")
)

// unknown stands for a value that make or the workflow runner would fill in.
const unknown = "$(unknown)"

func recipes(content string) []policy.Script {
	content = strings.ReplaceAll(content, "\\\n", " ")
	values := map[string]string{"CURDIR": "$$PWD", "PWD": "$$PWD", "HOME": "$$HOME", "RM": "rm -f", "MAKE": "make"}
	for _, match := range assignment.FindAllStringSubmatch(content, -1) {
		values[match[1]] = strings.TrimSpace(match[2])
	}
	var expand func(line string, depth int) string
	expand = func(line string, depth int) string {
		return makeVariable.ReplaceAllStringFunc(line, func(reference string) string {
			if value, ok := values[strings.Trim(reference, "$(){}")]; ok && depth < 5 {
				return expand(value, depth+1)
			} else if reference == "$$" {
				return "$"
			}
			return unknown
		})
	}
	var scripts []policy.Script
	for line := range strings.Lines(content) {
		if strings.HasPrefix(line, "\t") {
			scripts = append(scripts, policy.Script{Dialect: policy.Bash, Text: strings.TrimLeft(expand(line, 0), "\t @+-")})
		}
	}
	return scripts
}

func dialect(shell string) policy.Dialect {
	if shell == "pwsh" || shell == "powershell" {
		return policy.PowerShell
	}
	return policy.Bash
}

func workflowSteps(content string) []policy.Script {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct{ Run, Shell string }
		}
	}
	_ = yaml.Unmarshal([]byte(content), &workflow) // What could be read is enough.
	var scripts []policy.Script
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			scripts = append(scripts, policy.Script{Dialect: dialect(step.Shell), Text: expression.ReplaceAllLiteralString(step.Run, unknown)})
		}
	}
	return scripts
}

// fences takes a block whole, or only its commands if it shows a prompt.
func fences(content string) []policy.Script {
	var scripts []policy.Script
	for _, match := range fence.FindAllStringSubmatch(content, -1) {
		block, prompted := strings.ReplaceAll(match[2], "\\\n", " "), false
		for line := range strings.Lines(block) {
			if command, ok := strings.CutPrefix(strings.TrimSpace(line), "$ "); ok {
				scripts, prompted = append(scripts, policy.Script{Dialect: dialect(match[1]), Text: command}), true
			}
		}
		if !prompted {
			scripts = append(scripts, policy.Script{Dialect: dialect(match[1]), Text: block})
		}
	}
	return scripts
}
