package shield

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	downloaders text.Words = "curl wget fetch http https xh aria2c lynx nc ncat netcat"
	verifiers   text.Words = "sha256sum sha512sum shasum gpg gpgv cosign minisign signify get-filehash get-authenticodesignature"
)

// checkDownload looks for a download where a program should be: as the name of
// a command, or as a whole line of code. One that is only an argument is data.
func (j *judge) checkDownload(c *shell.Command) {
	if shell.Known(c.Program + c.Code) {
		return
	}
	for line := range strings.Lines(c.Program + "\n" + c.Code) {
		if !shell.Unknown(strings.TrimSpace(line)) {
			continue
		}
		download := j.current.Origin(line, func(source *shell.Command) bool { return downloaders.Has(source.Name) })
		if download == nil || isSaved(download) && c.Follows(verifies) {
			continue
		}
		address := "URL"
		if i := slices.IndexFunc(download.Args, func(arg string) bool { return strings.Contains(arg, "://") }); i >= 0 {
			address, _, _ = strings.Cut(withoutLogin(download.Args[i]), "?")
		}
		j.report(runDownload, "This would run whatever %s sends, unread, with the user's rights. Save it with %s, read it, and run it in a later call.",
			text.Quote(shell.Show(address)), shell.Suggest("curl", "-fsSL", "-o", "/tmp/download", address))
		return
	}
}

func isSaved(download *shell.Command) bool {
	chosen, implied := download.Downloads()
	return len(chosen)+len(implied) > 0
}

func verifies(c *shell.Command) bool {
	return verifiers.Has(c.Name) && (hasOption(c.Args, "-c|--check|--verify|-V") || fits("verify*", c.Args) || isOneOf(c.Name, "gpgv|get-*"))
}
