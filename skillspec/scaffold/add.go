package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/gustlock/gustlock"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

// Offer is one of the skills that are built in.
type Offer struct{ Name, Tier, Description string }

// Offers lists them.
func Offers() (offers []Offer) {
	for _, shelf := range []string{skillspec.SkillsDir, skillspec.OptionalDir} {
		folders, _ := gustlock.Content.ReadDir(shelf) // They are embedded.
		for _, folder := range folders {
			content, _ := gustlock.Content.ReadFile(path.Join(shelf, folder.Name(), skillspec.FileName))
			keys := document.ParseFrontmatter(string(content)).Root
			offers = append(offers, Offer{folder.Name(), keys.Get("tier").Str(), keys.Get("description").Str()})
		}
	}
	return offers
}

// pick finds all of the names, none of which may be in use in the folders.
func pick(names []string, folders ...string) (picked []Offer, err error) {
	offers := Offers()
	var known []string
	for _, offer := range offers {
		known = append(known, offer.Name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, command.Misusef("there is no skill %s; %s", text.Quote(name), text.Suggest(name, known))
		}
		if err := refuseTaken(name, folders...); err != nil {
			return nil, err
		}
		if !slices.Contains(picked, offers[i]) {
			picked = append(picked, offers[i])
		}
	}
	return picked, nil
}

// Add installs skills on a dojo's shelves, or in any other root where Copilot looks.
func Add(root skillspec.Root, names []string) (o Outcome, err error) {
	if !root.IsDojo() {
		return AddTo(root.Path(projectSkills), names)
	}
	picked, err := pick(names, shelves(root)...)
	used := map[string]bool{}
	for _, offer := range picked {
		shelf := skillspec.ShelfOf(offer.Tier)
		if err = o.install(offer, root.Path(shelf)); err != nil {
			break
		}
		used[shelf] = true
	}
	if len(used) > 0 {
		o.settle(root, used)
	}
	return o, err
}

// AddTo installs skills of any tier in one folder.
func AddTo(folder string, names []string) (o Outcome, err error) {
	picked, err := pick(names, folder)
	for _, offer := range picked {
		if err := o.install(offer, folder); err != nil {
			return o, err
		}
	}
	return o, err
}

// install works in a dot folder, so that Copilot never sees half a skill.
func (o *Outcome) install(offer Offer, folder string) error {
	files, err := fs.Sub(gustlock.Content, skillspec.ShelfOf(offer.Tier)+"/"+offer.Name)
	if err = errors.Join(err, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(folder, ".skillspec-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := os.CopyFS(staging+"/"+offer.Name, files); err != nil {
		return err
	}
	if err := os.Rename(staging+"/"+offer.Name, folder+"/"+offer.Name); err != nil {
		return err
	}
	o.Written = append(o.Written, folder+"/"+offer.Name)
	return nil
}
