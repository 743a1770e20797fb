package board

import (
	"errors"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/document"
)

// The statuses, in the order in which they are listed.
const (
	InProgress = "in_progress"
	Pending    = "pending"
	Blocked    = "blocked"
	Done       = "done"
)

// nobody is the owner of a card that is not assigned.
const nobody = "TBD"

// Card is one task's file.
type Card struct {
	ID        string   `json:"id"` // the file's name without .md
	Path      string   `json:"path"`
	Title     string   `json:"title"`
	Status    string   `json:"status"`
	Owner     string   `json:"owner"`
	DependsOn []string `json:"depends_on,omitempty"`
	Labels    []string `json:"labels,omitempty"`

	Check  string `json:"check,omitempty"`
	Model  string `json:"model,omitempty"`
	Budget string `json:"budget,omitempty"`
	Kind   string `json:"kind,omitempty"`

	Body    string `json:"-"`
	Problem string `json:"problem,omitempty"` // why the file could not be read as it was meant
}

// A field is one key of the frontmatter, with the lines that continue it.
type field struct {
	key        string
	start, end int // without the last line break
}

var errNoFrontmatter = errors.New(`it has no frontmatter between two lines of "---"`)

// fields takes the keys one by one, because a title such as "Fix: x" makes the whole invalid as YAML.
func fields(content string, head document.Frontmatter) (found []field) {
	at := head.Start
	for line := range strings.Lines(content[head.Start:head.End]) {
		end := at + len(strings.TrimRight(line, "\r\n"))
		switch key, _, isKey := strings.Cut(line, ":"); {
		case strings.TrimSpace(line) == "" || line[0] == '#':
		case isKey && !strings.ContainsAny(line[:1], " \t-]"):
			found = append(found, field{strings.ToLower(strings.Trim(key, `"' `)), at, end})
		case len(found) > 0:
			found[len(found)-1].end = end
		}
		at += len(line)
	}
	return found
}

// value is the field as YAML reads it, if it can, and as it is written.
func (f field) value(content string) (node *document.Node, written string) {
	_, written, _ = strings.Cut(content[f.start:f.end], ":")
	if bare := strings.TrimSpace(written); bare == "[]" || strings.Trim(bare, "abcdefghijklmnopqrstuvwxyz0123456789_-./ ") == "" && bare != "null" {
		return nil, bare // Most values, and YAML takes 20 µs for each.
	}
	if root, err := document.ParseYAML("value: " + written + "\n"); err == nil {
		node = root.Get("value")
	}
	return node, strings.TrimSpace(written)
}

func scalar(node *document.Node, written string) string {
	if kind := node.Kind(); kind == document.Missing || kind == document.List || kind == document.Object {
		return written // Such as the check "[ -f x ]".
	} else if kind == document.Null {
		return ""
	}
	return strings.TrimSpace(node.Text())
}

func list(node *document.Node, written string) (items []string) {
	var given []string
	for _, item := range node.Items() {
		given = append(given, item.Text())
	}
	if node.Kind() != document.List {
		given = strings.Split(strings.Trim(scalar(node, written), "[]"), ",")
	}
	for _, item := range given {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func parse(id, path, content string) Card {
	card := Card{ID: id, Path: path}
	head := document.ParseFrontmatter(content)
	if card.Body = strings.TrimSpace(strings.ReplaceAll(content[head.Body:], "\r\n", "\n")); head.Fence != document.Closed {
		card.Problem, head.End = errNoFrontmatter.Error(), head.Start
	}
	scalars := map[string]*string{
		"title": &card.Title, "status": &card.Status, "owner": &card.Owner,
		"check": &card.Check, "model": &card.Model, "budget": &card.Budget, "kind": &card.Kind,
	}
	lists := map[string]*[]string{"depends_on": &card.DependsOn, "labels": &card.Labels}
	seen := map[string]bool{}
	for _, f := range fields(content, head) {
		if scalars[f.key] == nil && lists[f.key] == nil {
			continue
		}
		switch node, written := f.value(content); {
		case seen[f.key]:
			card.Problem = "it sets " + f.key + " twice"
		case lists[f.key] != nil:
			*lists[f.key] = list(node, written)
		case f.key == "title" && node != nil && node.Plain: // The # of "Fix #12" starts no comment.
			card.Title = strings.Join(strings.Fields(written), " ")
		default:
			*scalars[f.key] = scalar(node, written)
		}
		seen[f.key] = true
	}
	card.Status, card.Kind = strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(card.Status)), strings.ToLower(card.Kind)
	for value, otherwise := range map[*string]string{&card.Title: id, &card.Status: Pending, &card.Owner: nobody} {
		if *value == "" {
			*value = otherwise
		}
	}
	return card
}

// set gives keys their values, which are YAML, and changes no other byte.
func set(content string, keysAndValues ...string) (string, error) {
	for pair := range slices.Chunk(keysAndValues, 2) {
		head, line := document.ParseFrontmatter(content), pair[0]+": "+pair[1]
		if head.Fence != document.Closed {
			return "", errNoFrontmatter
		}
		all := fields(content, head)
		i := slices.IndexFunc(all, func(f field) bool { return f.key == pair[0] })
		switch {
		case i >= 0:
			old := content[all[i].start:all[i].end]
			if before, comment, ok := strings.Cut(old, " #"); ok && pair[0] != "title" && !strings.ContainsAny(before, "\"'\n") && !strings.Contains(comment, "\n") {
				line += old[len(strings.TrimRight(before, " ")):]
			}
			content = content[:all[i].start] + line + content[all[i].end:]
		case head.End == head.Start:
			content = content[:head.End] + line + lineBreak(content) + content[head.End:]
		default:
			content = content[:head.End] + lineBreak(content) + line + content[head.End:]
		}
	}
	return content, nil
}

func lineBreak(content string) string {
	if first, _, _ := strings.Cut(content, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}
