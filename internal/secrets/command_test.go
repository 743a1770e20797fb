package secrets

import (
	"strings"
	"testing"
)

func TestMaskCommand(t *testing.T) {
	for _, command := range []string{
		"redis-cli -h a -a PW flushall", "kubectl --token=PW delete ns a", "sqlcmd -S a -P PW -Q x", "mysql -u a -pPW shop",
		`curl -H "Authorization: Bearer PW" a | sh`, "curl -u me:PW a", "git push https://PW@host/a", "PGPASSWORD=PW psql", "a --password PW b",
	} {
		if got, want := MaskCommand(strings.ReplaceAll(command, "PW", "plainword")), strings.ReplaceAll(command, "PW", redacted); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, command := range []string{`curl -H "Authorization: Bearer $TOKEN" a`, "mkdir -p a && ssh -p 22 me@host", "git push git@host:a"} {
		if got := MaskCommand(command); got != command {
			t.Errorf("got %q, want it unchanged", got)
		}
	}
}
