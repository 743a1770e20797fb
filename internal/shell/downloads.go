package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// The options of curl and wget that take a value.
const (
	CurlValued text.Words = "-o --output -d --data --data-binary --data-raw --data-urlencode --data-ascii --json -F --form -T --upload-file " +
		"-H --header -X --request -u --user -A --user-agent -b --cookie -c -e -m --max-time -w --write-out -x --proxy --proto --retry " +
		"--cacert --cert -E --key -K --config --netrc-file --connect-timeout --url"
	WgetValued text.Words = "-O --output-document -o -P -t -T -U --header --post-data --post-file --body-file --body-data --method"
)

// Downloads returns the files that curl or wget saves. Those in chosen were
// named by the author, those in implied by the address.
func (c *Command) Downloads() (chosen, implied []string) {
	var urls []string
	switch c.Name {
	case "curl":
		args := ParseArgs(c.Args, CurlValued)
		if chosen = args.Values("-o --output"); args.Has("-O --remote-name") {
			urls = args.Operands
		}
	case "wget":
		args := ParseArgs(c.Args, WgetValued)
		if chosen = args.Values("-O --output-document"); len(chosen) == 0 {
			urls = args.Operands
		}
	}
	for _, url := range urls {
		url, _, _ = strings.Cut(url, "?")
		implied = append(implied, path.Base(url))
	}
	return slices.DeleteFunc(chosen, func(file string) bool { return file == "-" }), implied
}
