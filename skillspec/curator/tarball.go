package curator

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
)

const usagePath = skillspec.StateDir + "/" + usageFile

// backedUp lists, from the root, all that a backup holds.
func (l Layout) backedUp() []string {
	return append(l.liveShelves(), usagePath, skillspec.ManifestFile)
}

// walkBackedUp visits all that a backup holds, with its path on disk and its name in the tarball.
func (l Layout) walkBackedUp(visit func(at, name string, e fs.DirEntry) error) (err error) {
	for _, rel := range l.backedUp() {
		if top := fspath.Real(l.Root.Path(rel)); err == nil && fspath.Exists(top) { // A shelf may itself be a link.
			err = filepath.WalkDir(top, func(at string, e fs.DirEntry, err error) error {
				if err != nil {
					return err
				}
				return visit(at, rel+filepath.ToSlash(at[len(top):]), e)
			})
		}
	}
	return err
}

// pack writes a tarball that only its owner can read, as some of its files may be.
// It notes the size and the skills in backup.
func (l Layout) pack(to string, backup *Backup) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	backup.Skills = []string{}
	buffered := bufio.NewWriterSize(file, 1<<20)
	zipped, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // The level is valid.
	out, buffer := tar.NewWriter(zipped), make([]byte, 64<<10)
	err = l.walkBackedUp(func(at, name string, e fs.DirEntry) error {
		backup.Skills = l.noteSkill(backup.Skills, name)
		return packOne(out, at, name, e, buffer)
	})
	if err == nil {
		err = errors.Join(out.Close(), zipped.Close(), buffered.Flush(), file.Sync())
	}
	backup.Size, _ = file.Seek(0, io.SeekCurrent)
	return errors.Join(err, file.Close())
}

// ownerless spares the look-up of a user's name for each file.
type ownerless struct{ fs.FileInfo }

func (ownerless) Sys() any { return nil }

func packOne(out *tar.Writer, at, name string, e fs.DirEntry, buffer []byte) error {
	info, err := e.Info()
	if err != nil || e.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 { // A socket or a pipe holds nothing.
		return err
	}
	var target string
	if e.Type() == fs.ModeSymlink {
		if target, err = os.Readlink(at); err != nil {
			return err
		}
	}
	header, err := tar.FileInfoHeader(ownerless{info}, target)
	if err != nil {
		return err
	}
	if header.Name, header.ModTime = name, header.ModTime.Truncate(1e9); e.IsDir() {
		header.Name += "/"
	}
	if err := out.WriteHeader(header); err != nil || !e.Type().IsRegular() {
		return err
	}
	file, err := os.Open(at)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(out, io.LimitReader(file, header.Size), buffer)
	return errors.Join(err, file.Close())
}

// readTarball visits each member under its clean name, and refuses one that a backup has no business holding.
func (l Layout) readTarball(from string, visit func(name string, header *tar.Header, content io.Reader) error) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It is only read.
	zipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for in := tar.NewReader(zipped); ; {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, zipped) // Only at its end does gzip check the sum.
			return err
		} else if err != nil {
			return err
		}
		name := path.Clean(header.Name)
		switch {
		case name == "." || name == skillspec.StateDir || name == path.Dir(l.Shelf) || header.Typeflag == tar.TypeXGlobalHeader:
		case strings.HasPrefix(path.Base(name), "._") && filepath.IsLocal(name) && !l.isBackedUp(name): // What the tar of macOS adds.
		case !l.isBackedUp(name) || header.Typeflag == tar.TypeLink && !l.isBackedUp(path.Clean(header.Linkname)):
			return fmt.Errorf("it holds %s, which is outside the skills", text.Quote(header.Name))
		default:
			if err := visit(name, header, in); err != nil {
				return err
			}
		}
	}
}

func (l Layout) isBackedUp(name string) bool {
	return filepath.IsLocal(name) && slices.ContainsFunc(l.backedUp(), func(rel string) bool { return fspath.Within(name, rel) })
}

// unpack writes a backup into a new folder, which no path or link in it can lead out of.
func (l Layout) unpack(from, to string) error {
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // It holds no data.
	var folders []*tar.Header
	settle := func(name string, header *tar.Header) error {
		return errors.Join(root.Chmod(name, header.FileInfo().Mode()&^fs.ModeType), root.Chtimes(name, header.ModTime, header.ModTime))
	}
	err = l.readTarball(from, func(name string, header *tar.Header, content io.Reader) error {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if isFrame := slices.Contains(l.backedUp(), name) || name == l.archive(); isFrame && header.Typeflag == tar.TypeSymlink {
			return fmt.Errorf("it has %s as a link, through which files would be taken from elsewhere", name)
		}
		switch header.Typeflag {
		case tar.TypeDir:
			header.Name, folders = name, append(folders, header)
			return root.MkdirAll(name, 0o755)
		case tar.TypeSymlink:
			return root.Symlink(header.Linkname, name)
		case tar.TypeLink:
			return root.Link(path.Clean(header.Linkname), name)
		case tar.TypeReg:
			file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return err
			}
			_, err = io.Copy(file, content)
			return errors.Join(err, file.Close(), settle(name, header))
		}
		return nil
	})
	for _, header := range slices.Backward(folders) { // Only now, since one may be read-only.
		if err == nil && !slices.Contains(l.shelves(), header.Name) {
			err = settle(header.Name, header)
		}
	}
	return err
}
