package worker

import (
	"cmp"
	"net/url"
	"os"
	"strconv"
	"strings"

	copilot "github.com/github/copilot-sdk/go"
)

// GitHub is the provider unless the user has one of their own.
const GitHub = "GitHub"

// Provider names the host of the models.
func Provider() string {
	address, err := url.Parse(os.Getenv("COPILOT_PROVIDER_BASE_URL"))
	if err != nil {
		return "(invalid)"
	}
	return cmp.Or(address.Host, GitHub)
}

// provider is the user's own model provider, or nil. Copilot CLI 1.0.102 reads these variables only for sessions that it starts itself.
func provider() *copilot.ProviderConfig {
	setting := func(name string) string { return os.Getenv("COPILOT_PROVIDER_" + name) }
	if setting("BASE_URL") == "" {
		return nil
	}
	p := &copilot.ProviderConfig{
		BaseURL: setting("BASE_URL"), Type: setting("TYPE"), WireAPI: setting("WIRE_API"), Transport: setting("TRANSPORT"),
		APIKey: setting("API_KEY"), APIKeyCommand: setting("API_KEY_COMMAND"), BearerToken: setting("BEARER_TOKEN"),
		ModelID: setting("MODEL_ID"), WireModel: setting("WIRE_MODEL"), Headers: map[string]string{},
	}
	p.MaxPromptTokens, _ = strconv.Atoi(setting("MAX_PROMPT_TOKENS")) // Zero is Copilot's default.
	p.MaxOutputTokens, _ = strconv.Atoi(setting("MAX_OUTPUT_TOKENS"))
	if version := setting("AZURE_API_VERSION"); version != "" {
		p.Azure = &copilot.AzureProviderOptions{APIVersion: version}
	}
	for line := range strings.Lines(setting("HEADERS")) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			p.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return p
}
