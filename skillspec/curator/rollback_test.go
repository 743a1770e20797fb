package curator

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"testing"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/skillspec"
)

func (d *dojo) backedUpFiles() map[string]string { return d.snapshot(d.backedUp()...) }

func TestRollbackIsExactAndCanBeUndone(t *testing.T) {
	d := newDojo(t)
	d.add("a", "edited")
	d.write("skills/a/scripts/run é.sh", "#!/bin/sh\r\n\x00")
	d.must(os.Chmod(d.Path("skills/a/scripts/run é.sh"), 0o750))
	d.must(os.Mkdir(d.Path("skills/a/empty"), 0o700))
	d.must(os.Symlink("../../../nowhere", d.Path("skills/a/link")))
	d.write("skills/deleted/SKILL.md", skillText("deleted", "human"))
	d.must(d.Record(ctx, "a"))
	first := d.backedUpFiles()
	d.says(d.Archive(ctx, "a"))
	d.add("newer")
	d.write("skills/edited/later.md", "")
	d.must(os.RemoveAll(d.Path("skills/deleted")))
	second := d.backedUpFiles()

	d.DryRun = true
	everything := d.snapshot(".")
	d.equal("would: put back skills/a\nwould: put back skills/deleted\nwould: put back skills/edited\n"+
		"would: take away skills/newer, which is newer; the new backup keeps it\nwould: roll back to 20260520T090000Z\n", d.says(d.Rollback(ctx, "")))
	d.equal(everything, d.snapshot("."))
	d.DryRun = false
	d.contains(d.says(d.Rollback(ctx, "")), "curator rollback --id 20260520T090001Z") // All within one second.
	d.equal(first, d.backedUpFiles())
	info, _ := os.Stat(d.Path("skills/a/SKILL.md"))
	d.equal(true, info.ModTime().Equal(start))
	d.contains(d.says(d.Rollback(ctx, "20260520T090000Z")), "nothing needs to change")

	d.says(d.Rollback(ctx, ""))
	d.equal(second, d.backedUpFiles())
	d.equal("pre-archive a, pre-rollback to 20260520T090000Z, pre-rollback to 20260520T090001Z", d.reasons())
}

func TestRollbackLeavesPeoplesWork(t *testing.T) {
	d := newDojo(t)
	d.add("adopted", "plain", "unpinned")
	d.write("skills/edited/SKILL.md", skillText("edited", "human"))
	d.write(usagePath, emptyUsage)
	d.says(d.Archive(ctx, "plain"))
	d.write("skills/edited/notes.md", "mine")
	d.write("skills/adopted/SKILL.md", skillText("adopted", "human"))
	d.write("skills/made/SKILL.md", skillText("made", "human"))
	d.write("skills/README.md", "mine")
	d.add("bundled", "pinned")
	d.write(skillspec.ManifestFile, "bundled\n")
	d.says(d.Pin(ctx, "pinned", true))
	d.says(d.Pin(ctx, "unpinned", true))
	mine := []string{"skills/edited", "skills/adopted", "skills/made", "skills/README.md", "skills/bundled", "skills/pinned", skillspec.ManifestFile}
	before := d.snapshot(mine...)
	d.contains(d.says(d.Rollback(ctx, "")), "leave edited as it is", "leave made as it is", "put back skills/plain", "unpin unpinned")
	d.equal(before, d.snapshot(mine...))
	d.equal("true", d.stored("skills.pinned.pinned"))
}

func TestNoBackupThatMattersIsPruned(t *testing.T) {
	d := newDojo(t)
	d.add("a", "deleted")
	d.says(d.Backup(ctx, "only copy"))
	d.must(os.RemoveAll(d.Path("skills/deleted")))
	for i := range 7 {
		d.write("skills/a/version", fmt.Sprint(i))
		d.says(d.Backup(ctx, fmt.Sprint(i)))
		d.must(d.Record(ctx, "a"))
		d.says(d.Pin(ctx, "a", false))
		d.says(d.Transition(ctx))
	}
	d.equal("only copy, 2, 3, 4, 5, 6", d.reasons())
	oldest := d.Backups()[1].ID
	d.says(d.Rollback(ctx, oldest))
	d.equal([]string{"2", "only copy, 2, 3, 4, 5, 6, pre-rollback to " + oldest}, []string{d.Read("skills/a/version"), d.reasons()})

	d.Settings.BackupKeep = 1 // The rollback has taken away version 6.
	d.says(d.Backup(ctx, "new"))
	d.equal("only copy, pre-rollback to "+oldest+", new", d.reasons())

	d.Settings.ReportKeep = 3
	d.says(d.Transition(ctx))
	d.equal(3, len(stamps(d.state(reportsDir), "-transition")))
}

func TestBackupsAreTheOriginals(t *testing.T) {
	d := newDojo(t)
	d.add("a", "b")
	d.must(os.Link(d.Path("skills/a/SKILL.md"), d.Path("skills/a/hard")))
	d.must(d.Record(ctx, "a"))
	before := d.backedUpFiles()
	tar := func(args ...string) string {
		out, err := d.Command("tar", args...).CombinedOutput()
		d.must(err)
		return string(out)
	}
	d.write(".dojo/curator-backups/20260101T000000Z/manifest.json", `{"reason": "theirs"}`)
	tar("czf", d.backupFile("20260101T000000Z", tarballName), "./skills", usagePath)
	d.must(os.RemoveAll(d.Path("skills")))
	d.write(usagePath, "broken")
	d.Settings.BackupKeep = 1
	d.says(d.Backup(ctx, "ours"))
	d.says(d.Rollback(ctx, "20260101T000000Z"))
	d.equal(before, d.backedUpFiles())
	d.says(d.Backup(ctx, "ours"))
	d.contains(tar("tzf", d.backupFile(d.Backups()[0].ID, tarballName)), "skills/a/SKILL.md\n", usagePath)
}

func TestABadBackupChangesNothing(t *testing.T) {
	d := newDojo(t)
	d.add("a")
	id := d.says(d.Backup(ctx, "manual"))[:len(stampLayout)]
	good := d.Read(d.Root.Rel(d.backupFile(id, tarballName)))
	tarball := func(headers ...tar.Header) string {
		var packed bytes.Buffer
		zipped := gzip.NewWriter(&packed)
		out := tar.NewWriter(zipped)
		for _, header := range headers {
			d.must(out.WriteHeader(&header))
		}
		_, _ = out.Close(), zipped.Close()
		return packed.String()
	}
	for _, content := range []string{
		good[:len(good)-4], "", tarball(tar.Header{Name: "skills/../../out"}), tarball(tar.Header{Name: d.Path("~/out")}), tarball(tar.Header{Name: ".git/config"}),
		tarball(tar.Header{Name: "skills/x", Typeflag: tar.TypeSymlink, Linkname: d.Dir}, tar.Header{Name: "skills/x/out"}),
		tarball(tar.Header{Name: "skills", Typeflag: tar.TypeSymlink, Linkname: d.Dir}), tarball(tar.Header{Name: "skills/x", Typeflag: tar.TypeLink, Linkname: "../x"}),
	} {
		d.write(d.Root.Rel(d.backupFile(id, tarballName)), content)
		before := d.snapshot(".")
		d.refuses(d.Rollback(ctx, id), "nothing was changed")
		d.equal(before, d.snapshot("."))
		d.equal(false, fspath.Exists(d.Path("~/out")))
	}
	d.write(".dojo/curator-staging/journal.json", `{"moves": [{"from": "skills/a", "to": "../out"}]}`)
	d.refuses(d.Record(ctx, "a"), "which the curator never does")
}
