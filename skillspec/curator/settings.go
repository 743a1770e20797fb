package curator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	settingPrefix = "DOJO_CURATOR_"
	day           = 24 * time.Hour
)

// Settings is the thresholds.
type Settings struct {
	StaleDays, ArchiveDays      int
	IntervalHours, MinIdleHours int
	BackupKeep, ReportKeep      int
}

var defaults = Settings{StaleDays: 30, ArchiveDays: 90, IntervalHours: 168, MinIdleHours: 2, BackupKeep: 5, ReportKeep: 20}

type setting struct {
	name  string
	value *int
}

func (s *Settings) all() []setting {
	return []setting{
		{"STALE_DAYS", &s.StaleDays}, {"ARCHIVE_DAYS", &s.ArchiveDays}, {"INTERVAL_HOURS", &s.IntervalHours},
		{"MIN_IDLE_HOURS", &s.MinIdleHours}, {"BACKUP_KEEP", &s.BackupKeep}, {"REPORT_KEEP", &s.ReportKeep},
	}
}

// LoadSettings reads curator.env, which is never run, and then the environment, which wins.
func (l Layout) LoadSettings() (Settings, error) {
	s, path := defaults, l.state(settingsFile)
	content, err := smallfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	if strings.Contains(content, "\x00") {
		return s, fmt.Errorf("%s is not UTF-8 text; save it as that", path)
	}
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(content, jsontext.BOM)) {
		number++
		line, _, _ = strings.Cut(line, "#") // No number holds one.
		if err := s.parseLine(line); err != nil {
			return s, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	for _, one := range s.all() {
		if value := os.Getenv(settingPrefix + one.name); value != "" {
			if err := one.set(value); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// parseLine passes over what is not about the curator. A threshold that it misread would move skills, so that is an error.
func (s *Settings) parseLine(line string) error {
	words := strings.Fields(line)
	if len(words) > 0 && words[0] == "export" {
		words = words[1:]
	}
	key, value, isSet := strings.Cut(strings.Join(words, " "), "=")
	name, isOurs := strings.CutPrefix(strings.ToUpper(strings.TrimSpace(key)), settingPrefix)
	switch {
	case isOurs:
	case slices.ContainsFunc(s.all(), func(one setting) bool { return one.name == name }):
		return fmt.Errorf("unknown setting %s; did you mean %s?", text.Quote(key), settingPrefix+name)
	case strings.Contains(strings.ToUpper(line), settingPrefix):
		return fmt.Errorf("this file is read, not run; write lines such as %sSTALE_DAYS=30", settingPrefix)
	default:
		return nil
	}
	var names []string
	for _, one := range s.all() {
		if names = append(names, one.name); one.name == name && isSet {
			return one.set(value)
		}
	}
	if near, ok := text.Nearest(name, names); ok && isSet {
		return fmt.Errorf("unknown setting %s; did you mean %s?", text.Quote(key), settingPrefix+near)
	}
	return nil
}

func (s setting) set(value string) error {
	const most = 100_000
	digits := strings.Trim(strings.TrimSpace(value), `"'`)
	number, err := strconv.ParseUint(digits, 10, 32)
	switch {
	case digits == "": // As in the shell, that leaves the default.
	case err != nil || number > most:
		return fmt.Errorf("%s must be a whole number up to %d, not %s", settingPrefix+s.name, most, text.Quote(strings.TrimSpace(value)))
	default:
		*s.value = int(number)
	}
	return nil
}

func (s Settings) stale() time.Duration    { return time.Duration(s.StaleDays) * day }
func (s Settings) archive() time.Duration  { return time.Duration(s.ArchiveDays) * day }
func (s Settings) interval() time.Duration { return time.Duration(s.IntervalHours) * time.Hour }
func (s Settings) idle() time.Duration     { return time.Duration(s.MinIdleHours) * time.Hour }
