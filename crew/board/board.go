// Package board reads and writes tasks as Markdown files, in the format of the Copilot Agents Dojo's tasks/board.
package board

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// Board is a folder of cards. Those who change it hold the lock of the repository's tasks.
type Board string

const templateID = "000-template"

const ownTemplate = `---
id:
title:
status: pending
owner: TBD
created:
updated:
depends_on: []
labels: []
---

## Context
`

// paths gives each card's file by its id.
func (b Board) paths() (map[string]string, error) {
	entries, err := os.ReadDir(string(b))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	paths := map[string]string{}
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		id := strings.TrimSuffix(entry.Name(), extension)
		if strings.EqualFold(extension, ".md") && !entry.IsDir() && id != "" && id[0] != '.' && !strings.EqualFold(id, templateID) && !strings.EqualFold(id, "readme") {
			paths[id] = filepath.Join(string(b), entry.Name())
		}
	}
	return paths, nil
}

// IDs lists the cards without reading them.
func (b Board) IDs() ([]string, error) {
	paths, err := b.paths()
	var ids []string
	for id := range paths {
		ids = append(ids, id)
	}
	return ids, err
}

// Cards returns all cards in the order of their numbers.
func (b Board) Cards() ([]Card, error) {
	paths, err := b.paths()
	cards := []Card{}
	for _, path := range paths {
		cards = append(cards, Read(path))
	}
	slices.SortFunc(cards, func(a, b Card) int { return Compare(a.ID, b.ID) })
	return cards, err
}

// Read gives a card that cannot be read a Problem.
func Read(path string) Card {
	content, err := smallfile.Read(path)
	card := parse(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), path, content)
	if err != nil {
		card.Problem = err.Error()
	}
	return card
}

// Number is what an id starts with, or 0.
func Number(id string) int {
	digits, _, _ := strings.Cut(id, "-")
	number, _ := strconv.ParseUint(digits, 10, 30) // Always in base ten: 010 is not 8.
	return int(number)
}

// Compare orders ids, so that 1000 follows 999.
func Compare(a, b string) int { return cmp.Or(cmp.Compare(Number(a), Number(b)), cmp.Compare(a, b)) }

// ErrUnknown is wrapped by [Match].
var ErrUnknown = errors.New("there is no task")

// Match finds the one id that is given whole, by its number, or by a part.
func Match(given string, ids []string) (string, error) {
	part := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(given)), ".md")
	isNumber := part != "" && strings.Trim(part, "0123456789") == ""
	var found []string
	for _, id := range ids {
		switch lower := strings.ToLower(id); {
		case lower == part:
			return id, nil
		case isNumber && Number(id) == Number(part), !isNumber && part != "" && strings.Contains(lower, part):
			found = append(found, id)
		}
	}
	slices.SortFunc(found, Compare)
	switch found = slices.Compact(found); len(found) {
	case 0:
		return "", fmt.Errorf("%w %s", ErrUnknown, text.Quote(given))
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%s could be any of %s", text.Quote(given), text.ListUpTo(found, 5))
}

// NextID numbers a title after all the ids that are taken.
func NextID(title string, taken []string) string {
	highest := 0
	for _, id := range taken {
		highest = max(highest, Number(id))
	}
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return fmt.Sprintf("%03d-%s", highest+1, cmp.Or(strings.TrimRight(slug[:min(len(slug), 40)], "-"), "task"))
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }

// Add writes a new card and returns its path. One without a body is a copy of the board's template.
func (b Board) Add(card Card) (string, error) {
	content := ownTemplate + "\n" + card.Body + "\n"
	if card.Body == "" {
		content = withoutHint(cmp.Or(smallfile.Text(filepath.Join(string(b), templateID+".md")), ownTemplate))
	}
	values := []string{
		"id", card.ID, "title", strconv.Quote(card.Title), "status", Pending, "created", today(), "updated", today(),
		"depends_on", flowList(card.DependsOn), "labels", flowList(card.Labels),
	}
	for pair := range slices.Chunk([]string{"owner", card.Owner, "kind", card.Kind, "check", card.Check, "model", card.Model, "budget", card.Budget}, 2) {
		if pair[1] != "" {
			values = append(values, pair[0], yaml(pair[1]))
		}
	}
	content, err := set(content, values...)
	if err != nil {
		return "", fmt.Errorf("cannot use %s.md: %w", templateID, err)
	}
	if err := os.MkdirAll(string(b), 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(string(b), card.ID+".md")
	if fspath.Exists(path) {
		return "", fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	return path, atomicfile.Write(path, []byte(content), 0o644)
}

// yaml leaves a value bare if it reads back the same. Go's escapes are YAML's too.
func yaml(value string) string {
	root, err := document.ParseYAML("- [" + value + "]")
	if items := root.Items(); err == nil && len(items) == 1 && len(items[0].Items()) == 1 {
		if item := items[0].Items()[0]; item.Plain && item.Kind() != document.Null && item.Text() == value {
			return value
		}
	}
	return strconv.Quote(value)
}

func flowList(items []string) string {
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = yaml(item)
	}
	return "[" + strings.Join(values, ", ") + "]"
}

// withoutHint drops the quotation by which a template says that it is one.
func withoutHint(template string) string {
	body := document.ParseFrontmatter(template).Body
	start, end := body, body
	for line := range strings.Lines(template[body:]) {
		isBlank := strings.TrimSpace(line) == ""
		if start == end && (isBlank || strings.HasPrefix(line, "# ")) {
			start += len(line)
		} else if !isBlank && line[0] != '>' {
			break
		}
		end += len(line)
	}
	return template[:start] + template[end:]
}

// Assign gives the card at path an owner, and marks it in progress.
func Assign(path, owner string) error { return update(path, InProgress, owner) }

// Mark sets the status of a card that crew works on, and takes it if it is nobody's.
func Mark(path, status string) error {
	card := Read(path)
	if strings.EqualFold(card.Owner, nobody) {
		card.Owner = "crew"
	} else if card.Status == status {
		return nil
	}
	return update(path, status, card.Owner)
}

func update(path, status, owner string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() { // A clone could point it at any file.
		return fmt.Errorf("%s is a link, not a file", path)
	}
	content, err := smallfile.Read(path)
	if err != nil {
		return err
	}
	if content, err = set(content, "status", status, "owner", yaml(owner), "updated", today()); err != nil {
		return fmt.Errorf("cannot change %s: %w", path, err)
	}
	return atomicfile.Write(path, []byte(content), info.Mode().Perm())
}

// Group is the cards of one status.
type Group struct {
	Status string
	Cards  []Card
}

// Groups sorts cards into the given statuses, and after them any others.
func Groups(cards []Card, statuses ...string) (groups []Group) {
	statuses = slices.Clone(statuses)
	byStatus := map[string][]Card{}
	for _, card := range cards {
		if byStatus[card.Status] == nil && !slices.Contains(statuses, card.Status) {
			statuses = append(statuses, card.Status)
		}
		byStatus[card.Status] = append(byStatus[card.Status], card)
	}
	for _, status := range statuses {
		if len(byStatus[status]) > 0 {
			groups = append(groups, Group{status, byStatus[status]})
		}
	}
	return groups
}

// Owners lists who has a card in progress.
func Owners(cards []Card) []string {
	owners := []string{}
	for _, card := range cards {
		if card.Status == InProgress && !strings.EqualFold(card.Owner, nobody) {
			owners = append(owners, card.Owner)
		}
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}
