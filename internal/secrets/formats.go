package secrets

// A format is a token that a vendor marks with fixed text.
type format struct {
	kind  string
	marks []string
	body  run // follows the mark

	lead       run    // comes before a mark that lies inside the token
	leadStarts string // how the lead begins
	dots       int    // how many the body has, if that is fixed
	alone      bool   // the mark is so common that it must start a name or value
	address    bool   // the mark is a URL's public part, and no part of the secret
}

// A run is a stretch of one class. Vendors lengthen their tokens, so there is
// an upper limit only where the mark alone says too little.
type run struct {
	chars    class
	min, max int
}

const unlimited = 1 << 30

var formats = [...]format{
	// Code hosts and CI.
	{kind: "GitHub personal access token", marks: []string{"ghp_"}, body: run{alnum, 30, unlimited}},
	{kind: "GitHub fine-grained token", marks: []string{"github_pat_"}, body: run{word, 40, unlimited}},
	{kind: "GitHub OAuth token", marks: []string{"gho_"}, body: run{alnum, 30, unlimited}},
	{kind: "GitHub app token", marks: []string{"ghu_", "ghs_"}, body: run{dotted, 30, unlimited}},
	{kind: "GitHub refresh token", marks: []string{"ghr_"}, body: run{alnum, 30, unlimited}},
	{kind: "GitLab personal access token", marks: []string{"glpat-"}, body: run{dotted, 20, unlimited}},
	{kind: "GitLab deploy token", marks: []string{"gldt-"}, body: run{dotted, 20, unlimited}},
	{kind: "GitLab runner token", marks: []string{"glrt-", "glrtr-", "GR1348941"}, body: run{dotted, 20, unlimited}},
	{kind: "GitLab CI token", marks: []string{"glcbt-", "glptt-"}, body: run{dotted, 20, unlimited}},
	{kind: "GitLab application secret", marks: []string{"gloas-"}, body: run{dotted, 20, unlimited}},
	{kind: "GitLab service token", marks: []string{"glagent-", "glft-", "glimt-", "glsoat-", "glffct-", "glwt-"}, body: run{dotted, 20, unlimited}},
	{kind: "Bitbucket app password", marks: []string{"ATBB"}, body: run{base64URL, 28, 40}},
	{kind: "Atlassian API token", marks: []string{"ATATT3", "ATCTT3"}, body: run{base64URL | equals, 60, unlimited}},
	{kind: "Sourcegraph token", marks: []string{"sgp_"}, body: run{word, 40, unlimited}},
	{kind: "CircleCI token", marks: []string{"CCIPAT_", "CCIPRJ_"}, body: run{word, 40, unlimited}},
	{kind: "Buildkite token", marks: []string{"bkua_", "bkaa_", "bkaj_", "bkar_", "bkct_", "bkpt_", "bkpat_", "bkps_"}, body: run{dotted, 38, unlimited}},
	{kind: "SonarQube token", marks: []string{"squ_", "sqp_", "sqa_"}, body: run{hex, 40, unlimited}},

	// Package registries.
	{kind: "npm token", marks: []string{"npm_"}, body: run{alnum, 32, unlimited}},
	{kind: "PyPI token", marks: []string{"pypi-Ag"}, body: run{base64URL, 50, unlimited}},
	{kind: "RubyGems API key", marks: []string{"rubygems_"}, body: run{hex, 40, unlimited}},
	{kind: "NuGet API key", marks: []string{"oy2"}, body: run{lower | digit, 43, 43}},
	{kind: "crates.io token", marks: []string{"cio"}, body: run{alnum, 32, 32}},
	{kind: "Docker access token", marks: []string{"dckr_pat_", "dckr_oat_"}, body: run{base64URL, 24, unlimited}},
	{kind: "JFrog token", marks: []string{"AKCp", "cmVmdGtu"}, body: run{alnum, 50, 80}},
	{kind: "Clojars token", marks: []string{"CLOJARS_"}, body: run{alnum, 50, unlimited}},

	// Clouds and infrastructure.
	{kind: "AWS access key ID", marks: []string{"AKIA", "ASIA", "ABIA", "ACCA"}, body: run{upper | digit, 16, 16}},
	{kind: "AWS session token", marks: []string{"IQoJb3JpZ2lu", "FwoGZXIvYXdz", "FQoGZXIvYXdz"}, body: run{padded, 80, unlimited}},
	{kind: "Amazon Bedrock API key", marks: []string{"ABSKQmVk", "bedrock-api-key-"}, body: run{padded, 60, unlimited}},
	{kind: "Google API key", marks: []string{"AIza"}, body: run{base64URL, 33, 40}},
	{kind: "Google OAuth client secret", marks: []string{"GOCSPX-"}, body: run{base64URL, 24, unlimited}},
	{kind: "Google OAuth access token", marks: []string{"ya29."}, body: run{dotted, 40, unlimited}},
	{kind: "Google OAuth refresh token", marks: []string{"1//0"}, body: run{base64URL, 40, unlimited}},
	{kind: "Firebase messaging server key", marks: []string{":APA91b"}, body: run{base64URL, 100, unlimited}, lead: run{base64URL, 11, 11}, leadStarts: "AAAA"},
	{kind: "Microsoft Entra client secret", marks: []string{"7Q~", "8Q~"}, body: run{dotted | tilde, 30, 36}, lead: run{dotted | tilde, 3, 3}},
	{kind: "Azure service key", marks: []string{"JQQJ99"}, body: run{padded, 20, 32}, lead: run{base64Std, 52, 52}},
	{kind: "Alibaba Cloud access key ID", marks: []string{"LTAI"}, body: run{alnum, 16, 22}},
	{kind: "Tencent Cloud secret ID", marks: []string{"AKID"}, body: run{alnum, 32, 32}},
	{kind: "Yandex Cloud API key", marks: []string{"AQVN"}, body: run{base64URL, 35, 38}},
	{kind: "DigitalOcean token", marks: []string{"dop_v1_", "doo_v1_", "dor_v1_"}, body: run{alnum, 40, unlimited}},
	{kind: "Cloudflare API token", marks: []string{"cfut_", "cfat_", "cfk_"}, body: run{alnum, 40, unlimited}},
	{kind: "Heroku API key", marks: []string{"HRKU-"}, body: run{base64URL, 32, unlimited}},
	{kind: "Fly.io token", marks: []string{"fo1_", "fm1r_", "fm1a_", "fm2_"}, body: run{base64URL | padded, 40, unlimited}},
	{kind: "Netlify token", marks: []string{"nfp_", "nfc_", "nfo_", "nfu_"}, body: run{alnum, 32, unlimited}},
	{kind: "Vercel token", marks: []string{"vcp_", "vck_", "vci_", "vca_", "vcr_", "vercel_blob_rw_"}, body: run{word, 40, unlimited}},
	{kind: "Render API key", marks: []string{"rnd_"}, body: run{alnum, 26, 36}},
	{kind: "Vault token", marks: []string{"hvs.", "hvb.", "hvr."}, body: run{base64URL, 24, unlimited}},
	{kind: "HCP Terraform token", marks: []string{".atlasv1."}, body: run{base64URL | equals, 50, unlimited}, lead: run{alnum, 14, 14}},
	{kind: "Pulumi token", marks: []string{"pul-"}, body: run{hex, 40, unlimited}},
	{kind: "Doppler token", marks: []string{"dp.pt.", "dp.st.", "dp.sa.", "dp.ct.", "dp.scim.", "dp.audit."}, body: run{dotted, 40, unlimited}},
	{kind: "1Password service account token", marks: []string{"ops_eyJ"}, body: run{base64URL | padded, 60, unlimited}},
	{kind: "Tailscale key", marks: []string{"tskey-"}, body: run{base64URL, 24, unlimited}},
	{kind: "OpenShift token", marks: []string{"sha256~"}, body: run{base64URL, 43, 43}},
	{kind: "age identity", marks: []string{"AGE-SECRET-KEY-1"}, body: run{upper | digit, 50, unlimited}},

	// Data and monitoring.
	{kind: "Databricks token", marks: []string{"dapi"}, body: run{hex, 32, 32}},
	{kind: "PlanetScale credential", marks: []string{"pscale_pw_", "pscale_tkn_", "pscale_oauth_"}, body: run{dotted, 30, unlimited}},
	{kind: "Supabase secret", marks: []string{"sbp_", "sb_secret_"}, body: run{base64URL, 30, unlimited}},
	{kind: "Neon credential", marks: []string{"napi_", "npg_"}, body: run{alnum, 12, unlimited}},
	{kind: "Aiven password", marks: []string{"AVNS_"}, body: run{base64URL, 16, unlimited}},
	{kind: "Pinecone API key", marks: []string{"pcsk_"}, body: run{word, 40, unlimited}},
	{kind: "Prefect API key", marks: []string{"pnu_", "pnb_"}, body: run{alnum, 36, unlimited}},
	{kind: "Grafana token", marks: []string{"glsa_", "glc_", "eyJrIjoi"}, body: run{word | padded, 32, unlimited}},
	{kind: "New Relic key", marks: []string{"NRAK-", "NRAA-", "NRII-", "NRIQ-"}, body: run{base64URL, 25, unlimited}},
	{kind: "Sentry token", marks: []string{"sntrys_", "sntryu_", "sntrya_"}, body: run{word | padded, 40, unlimited}},
	{kind: "Dynatrace token", marks: []string{"dt0c01.", "dt0s01.", "dt0s02.", "dt0s16."}, body: run{alnum | dot, 60, unlimited}},
	{kind: "PostHog personal API key", marks: []string{"phx_"}, body: run{alnum, 36, unlimited}},

	// Models.
	{kind: "OpenAI API key", marks: []string{"sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"}, body: run{base64URL, 32, unlimited}},
	{kind: "OpenAI API key", marks: []string{"T3BlbkFJ"}, body: run{alnum, 20, unlimited}, lead: run{base64URL, 23, 100}, leadStarts: "sk-"},
	{kind: "Anthropic API key", marks: []string{"sk-ant-"}, body: run{base64URL, 32, unlimited}},
	{kind: "OpenRouter API key", marks: []string{"sk-or-v1-"}, body: run{alnum, 40, unlimited}},
	{kind: "model provider API key", marks: []string{"sk-"}, body: run{alnum, 32, 64}},
	{kind: "Hugging Face token", marks: []string{"hf_", "api_org_"}, body: run{alnum, 30, unlimited}},
	{kind: "Groq API key", marks: []string{"gsk_"}, body: run{alnum, 40, unlimited}},
	{kind: "xAI API key", marks: []string{"xai-"}, body: run{alnum, 50, unlimited}},
	{kind: "Perplexity API key", marks: []string{"pplx-"}, body: run{alnum, 40, unlimited}},
	{kind: "Replicate token", marks: []string{"r8_"}, body: run{alnum, 34, 42}},
	{kind: "NVIDIA API key", marks: []string{"nvapi-"}, body: run{base64URL, 50, unlimited}},
	{kind: "Cerebras API key", marks: []string{"csk-"}, body: run{alnum, 40, unlimited}},
	{kind: "Together AI API key", marks: []string{"tgp_v1_"}, body: run{base64URL, 36, unlimited}},
	{kind: "LangSmith API key", marks: []string{"lsv2_pt_", "lsv2_sk_"}, body: run{word, 32, unlimited}},
	{kind: "Tavily API key", marks: []string{"tvly-"}, body: run{base64URL, 28, unlimited}},
	{kind: "Weights & Biases API key", marks: []string{"wandb_v1_"}, body: run{word, 40, unlimited}},

	// Payments and shops.
	{kind: "Stripe secret key", marks: []string{"sk_live_", "sk_test_", "sk_org_"}, body: run{alnum, 20, unlimited}},
	{kind: "Stripe restricted key", marks: []string{"rk_live_", "rk_test_"}, body: run{alnum, 20, unlimited}},
	{kind: "webhook signing secret", marks: []string{"whsec_"}, body: run{padded, 24, unlimited}},
	{kind: "Square credential", marks: []string{"sq0atp-", "sq0csp-"}, body: run{base64URL, 22, unlimited}},
	{kind: "Square credential", marks: []string{"EAAA"}, body: run{base64URL, 60, 60}},
	{kind: "Braintree access token", marks: []string{"access_token$production$"}, body: run{alnum | symbol, 40, 56}},
	{kind: "Flutterwave secret key", marks: []string{"FLWSECK-"}, body: run{base64URL, 32, unlimited}},
	{kind: "Paddle API key", marks: []string{"pdl_live_apikey_", "pdl_sdbx_apikey_"}, body: run{word, 40, unlimited}},
	{kind: "Plaid access token", marks: []string{"access-production-", "access-development-"}, body: run{hex | dash, 36, 36}},
	{kind: "Shopify token", marks: []string{"shpat_", "shpca_", "shppa_", "shpss_"}, body: run{alnum, 30, unlimited}},
	{kind: "Shippo token", marks: []string{"shippo_live_", "shippo_test_"}, body: run{hex, 40, unlimited}},
	{kind: "EasyPost API key", marks: []string{"EZAK", "EZTK"}, body: run{alnum, 50, 60}},

	// Messages and mail.
	{kind: "Slack bot token", marks: []string{"xoxb-"}, body: run{base64URL, 24, unlimited}},
	{kind: "Slack user token", marks: []string{"xoxp-", "xoxa-", "xoxs-", "xoxc-"}, body: run{base64URL, 24, unlimited}},
	{kind: "Slack refresh token", marks: []string{"xoxe-", "xoxr-"}, body: run{base64URL, 24, unlimited}},
	{kind: "Slack app token", marks: []string{"xapp-"}, body: run{base64URL, 32, unlimited}},
	{kind: "Slack webhook", marks: []string{"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"}, body: run{alnum | slash, 30, unlimited}, address: true},
	{kind: "Discord webhook", marks: []string{"discord.com/api/webhooks/", "discordapp.com/api/webhooks/"}, body: run{base64URL | slash, 50, unlimited}, address: true},
	{kind: "Discord bot token", marks: discordIDs, body: run{dotted, 55, 76}, dots: 2},
	{kind: "Microsoft Teams webhook", marks: []string{".webhook.office.com/webhookb2/"}, body: run{base64URL | slash | symbol, 100, 300}, address: true},
	{kind: "Zapier webhook", marks: []string{"hooks.zapier.com/hooks/catch/"}, body: run{alnum | slash, 12, unlimited}, address: true},
	{kind: "Telegram bot token", marks: []string{":AA"}, body: run{base64URL, 30, 36}, lead: run{digit, 6, 12}},
	{kind: "Twilio API key", marks: []string{"SK"}, body: run{digit | lowerHex, 32, 32}},
	{kind: "SendGrid API key", marks: []string{"SG."}, body: run{dotted, 50, 90}, dots: 1},
	{kind: "Mailgun API key", marks: []string{"key-"}, body: run{digit | lowerHex, 32, 32}, alone: true},
	{kind: "Mailchimp API key", marks: []string{"-us"}, body: run{digit, 1, 2}, lead: run{hex, 32, 32}},
	{kind: "Brevo key", marks: []string{"xkeysib-", "xsmtpsib-"}, body: run{base64URL, 60, unlimited}},
	{kind: "Resend API key", marks: []string{"re_"}, body: run{word, 33, 33}, alone: true},
	{kind: "Meta access token", marks: []string{"EAA"}, body: run{alnum, 100, 400}, alone: true},

	// Other services.
	{kind: "Notion token", marks: []string{"ntn_"}, body: run{alnum, 40, unlimited}},
	{kind: "Notion token", marks: []string{"secret_"}, body: run{alnum, 43, 43}},
	{kind: "Linear API key", marks: []string{"lin_api_", "lin_oauth_"}, body: run{alnum, 32, unlimited}},
	{kind: "Figma token", marks: []string{"figd_"}, body: run{base64URL, 36, unlimited}},
	{kind: "Airtable token", marks: []string{"pat"}, body: run{alnum | dot, 79, 79}, dots: 1},
	{kind: "HubSpot token", marks: []string{"pat-na1-", "pat-na2-", "pat-eu1-"}, body: run{hex | dash, 36, 36}},
	{kind: "Postman API key", marks: []string{"PMAK-"}, body: run{hex | dash, 50, unlimited}},
	{kind: "Contentful token", marks: []string{"CFPAT-"}, body: run{base64URL, 40, unlimited}},
	{kind: "Typeform token", marks: []string{"tfp_"}, body: run{word, 40, unlimited}},
	{kind: "Dropbox token", marks: []string{"sl.u.", "sl.B"}, body: run{base64URL, 100, unlimited}},
	{kind: "Mapbox secret token", marks: []string{"sk.eyJ"}, body: run{dotted, 50, unlimited}},
	{kind: "Apify token", marks: []string{"apify_api_"}, body: run{alnum, 32, unlimited}},
}

// discordIDs holds how the bot's id, which opens its token, starts in base64:
// with 70 to 99 from 2020 on, then with 10 to 17.
var discordIDs = []string{
	"NzA", "NzE", "NzI", "NzM", "NzQ", "NzU", "NzY", "Nzc", "Nzg", "Nzk",
	"ODA", "ODE", "ODI", "ODM", "ODQ", "ODU", "ODY", "ODc", "ODg", "ODk",
	"OTA", "OTE", "OTI", "OTM", "OTQ", "OTU", "OTY", "OTc", "OTg", "OTk",
	"MTA", "MTE", "MTI", "MTM", "MTQ", "MTU", "MTY", "MTc",
}

// A namedFormat is a credential without a mark, known by its name and its shape together.
type namedFormat struct {
	kind  string
	names []string // parts of the name, in lower case and without separators
	value run
}

var namedFormats = [...]namedFormat{
	{"AWS secret access key", []string{"awssecret", "secretaccesskey"}, run{base64Std, 40, 40}},
	{"Azure storage key", []string{"accountkey", "storagekey"}, run{padded, 86, 88}},
	{"Azure shared access key", []string{"sharedaccesskey"}, run{padded, 43, 44}},
	{"Cloudflare API token", []string{"cloudflare", "cfapi"}, run{base64URL, 37, 40}},
	{"Datadog key", []string{"datadog", "ddapikey", "ddappkey"}, run{hex, 32, 40}},
	{"Heroku API key", []string{"heroku"}, run{hex | dash, 36, 36}},
	{"Twilio auth token", []string{"twilio"}, run{hex, 32, 32}},
	{"WireGuard key", []string{"presharedkey", "wgprivatekey", "wireguard"}, run{padded, 44, 44}},
}
