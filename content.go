// Package gustlock holds the files that the programs hand out, since "go install" ships nothing but a program.
package gustlock

import "embed"

// Content is our skills, the template for a new one, and the spec that they follow.
//
//go:embed skills optional-skills template spec/copilot-skills-spec.md
var Content embed.FS
