package report

import (
	"net/url"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
)

// The part of SARIF 2.1.0 that code scanning reads. The library for it would link net/http.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID      string    `json:"id"`
		Summary sarifText `json:"shortDescription"`
		Help    sarifText `json:"help"`
	}
	sarifResult struct {
		Rule      string           `json:"ruleId"`
		Level     diag.Severity    `json:"level"`
		Message   sarifText        `json:"message"`
		Locations [1]sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func (p Printer) sarif(findings []Finding) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "skillspec", command.Version(), []sarifRule{}
	for _, rule := range p.Rules {
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == rule.ID }) {
			driver.Rules = append(driver.Rules, sarifRule{rule.ID, sarifText{rule.Summary}, sarifText{rule.Help}})
		}
	}
	for _, f := range findings {
		// Square brackets would make a link of a user's text.
		message := strings.NewReplacer(`](`, `\](`).Replace(f.whole())
		result := sarifResult{Rule: f.Rule, Level: f.Severity, Message: sarifText{message}}
		place, address := &result.Locations[0].Physical, url.URL{Path: f.File}
		if fspath.IsAbs(f.File) {
			address = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(f.File, "/")}
		}
		place.Artifact.URI, place.Region.Line, place.Region.Column = address.String(), f.Line, f.Column
		run.Results = append(run.Results, result)
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}
