package curator

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// Job is the hourly tick, with all that it would otherwise take from the environment.
type Job struct{ Program, Root, CopilotHome string }

func (j Job) words() []string {
	if j.CopilotHome == "" {
		return []string{j.Program, "tick", "--root", j.Root}
	}
	return []string{j.Program, "tick", "--root", j.Root, "--copilot-home", j.CopilotHome}
}

func (j Job) line(quote func(string) string) string {
	words := j.words()
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

// Schedule words the job for "cron", "systemd", "launchd" or "windows".
func (j Job) Schedule(scheduler string) (string, error) {
	if all := strings.Join(j.words(), " "); text.Printable(all) != all {
		return "", errors.New("a path holds a line break or another control character, which no scheduler takes")
	}
	name := fmt.Sprintf("curator-%08x", crc32.ChecksumIEEE([]byte(j.Root))) // One for each root.
	switch scheduler {
	case "systemd":
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$")
		return fmt.Sprintf(systemdUnits, name, j.line(func(word string) string { return `"` + escape.Replace(word) + `"` })), nil
	case "launchd":
		escapeXML := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
		return fmt.Sprintf(launchdJob, name, j.line(func(word string) string { return "<string>" + escapeXML.Replace(word) + "</string>" })), nil
	case "windows":
		literal := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’")
		// A backslash before the closing quote would escape it.
		arguments := strings.TrimPrefix(Job{"", j.Root, j.CopilotHome}.line(func(word string) string {
			return `"` + word + strings.Repeat(`\`, len(word)-len(strings.TrimRight(word, `\`))) + `"`
		}), `"" `)
		return fmt.Sprintf(windowsTask, name, literal.Replace(j.Program), literal.Replace(arguments)), nil
	}
	// Cron takes a % for a line break, even in quotes.
	quote := strings.NewReplacer("'", `'\''`, "%", `'\%'`)
	return fmt.Sprintf(cronEntry, j.line(func(word string) string {
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-") == "" {
			return word
		}
		return "'" + quote.Replace(word) + "'"
	})), nil
}

const cronEntry = `# Add this line with "crontab -e".
17 * * * * %s
`

const systemdUnits = `# Save these two in ~/.config/systemd/user, and run: systemctl --user enable --now %[1]s.timer

# %[1]s.service
[Unit]
Description=Retire unused skills

[Service]
Type=oneshot
ExecStart=%[2]s

# %[1]s.timer
[Timer]
OnCalendar=hourly
Persistent=true

[Install]
WantedBy=timers.target
`

const launchdJob = `<?xml version="1.0" encoding="UTF-8"?>
<!-- Save as ~/Library/LaunchAgents/%[1]s.plist, and run: launchctl bootstrap gui/$UID ~/Library/LaunchAgents/%[1]s.plist -->
<plist version="1.0">
<dict>
  <key>Label</key> <string>%[1]s</string>
  <key>ProgramArguments</key> <array>%[2]s</array>
  <key>StartInterval</key> <integer>3600</integer>
</dict>
</plist>
`

const windowsTask = `# Run this in PowerShell.
Register-ScheduledTask -TaskName '%s' ` + "`" + `
  -Action (New-ScheduledTaskAction -Execute '%s' -Argument '%s') ` + "`" + `
  -Trigger (New-ScheduledTaskTrigger -Once -At (Get-Date) -RepetitionInterval (New-TimeSpan -Hours 1))
`
