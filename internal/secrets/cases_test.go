package secrets

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	hole    = regexp.MustCompile(`‹([a-z])(\d+)›`)
	encoded = regexp.MustCompile(`«[^»]*»`)
)

// fill replaces ‹a20› by 20 random characters of an alphabet, then «text» by its base64.
func (m maker) fill(text string) string {
	alphabets := map[string]class{"a": alnum, "b": base64Std, "h": digit | lowerHex, "u": base64URL, "d": digit, "c": upper | digit}
	text = hole.ReplaceAllStringFunc(text, func(s string) string {
		parts := hole.FindStringSubmatch(s)
		n, _ := strconv.Atoi(parts[2])
		return m.draw(alphabets[parts[1]], n)
	})
	return encoded.ReplaceAllStringFunc(text, func(s string) string {
		return base64.RawStdEncoding.EncodeToString([]byte(strings.Trim(s, "«»")))
	})
}

const (
	begin = "-----BEGIN "
	pem   = begin + "PRIVATE KEY-----"
	uuid  = "‹h8›-‹h4›-‹h4›-‹h4›-‹h12›"
)

var caught = []struct{ kind, file, text string }{
	{kindPEM, "", pem + "\r\n‹b64›\r\n-----END PRIVATE KEY-----\r\n"},
	{kindPEM, "a.yml", "tls:\n  key: |\n    " + pem + "\n    ‹b64›\n    ‹b64›\n    ‹b20›\n    -----END PRIVATE KEY-----"},
	{kindPEM, "A.java", `String k = "` + pem + "\\n\" +\n  \"‹b64›\\n\" +\n  \"‹b64›\\n\";"},
	{kindPEM, "a.json", `"` + pem + `\\n‹b64›\\n‹b64›\\n"`},
	{kindPEM, "", begin + "RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,‹h32›\n\n‹b64›\n‹b64›\n"},
	{kindOpenSSH, "", begin + "OPENSSH PRIVATE KEY----- ‹b70› ‹b70›"},
	{kindPGP, "", begin + "PGP PRIVATE KEY BLOCK-----\nVersion: GnuPG v2\n\n‹b64›\n‹b64›\n=‹a4›\n"},
	{kindPuTTY, "", "Private-Lines: 1\n‹b48›\nPrivate-MAC: ‹h40›"},
	{kindEncodedPEM, "", "client-key-data: «" + pem + "\n‹b64›\n‹b64›»"},
	{kindJWT, "", "Cookie: s=eyJ‹a30›.eyJ‹a60›.‹u43›"},
	{kindURL, "", "mongodb+srv://svc:‹a18›@cluster0.example.com/db"},
	{kindURL, "", "amqps://svc:‹a8›%40‹a6›@localhost"},
	{kindURL, "", "mysql://shop:Winter" + "2031!@db/shop"},
	{kindURL, "", "url = https://oauth2:‹u24›@git.example.com/a.git"},
	{kindConnection, "", `sql.Open("mysql", "app:‹a18›@tcp(db:3306)/app")`},
	{kindConnection, "a.py", `connect("host=db dbname=app password=‹a18› sslmode=require")`},
	{kindConnection, "", "Driver={ODBC};Server=db;Uid=sa;Pwd=‹a9›#‹a6›;"},
	{kindConnection, "", "jdbc:mysql://db/app?password=‹a18›&useSSL=true"},
	{kindSignedURL, "", "https://a.blob.core.windows.net/c?sv=2022-11-02&sig=‹a43›%3D"},
	{kindCommand, "", "curl -u admin:‹a20› https://example.com"},
	{kindCommand, "", "mysql -u root -p‹a18› shop"},
	{kindLoginFile, "home/.netrc", "machine example.com login me password ‹a16›\n"},
	{kindLoginFile, ".npmrc", "//registry.example.com/:_authToken=" + uuid},
	{kindLoginFile, ".pypirc", "[pypi]\npassword = ‹a16›\n"},
	{kindBasic, "", `{"auths":{"r":{"auth":"«me:‹a20›»"}}}`},
	{kindBasic, "", "Authorization: Basic «me:‹a20›»"},
	{kindBearer, "", `{"Authorization": "Bearer ‹h40›"}`},
	{kindPassword, "", "  POSTGRES_PASSWORD: ‹a9›!‹a9›\n"},
	{kindPassword, "", "<password>‹a20›</password>"},
	{kindPassword, "a.php", "define('DB_PASS', '‹a8›$#‹a8›');"},
	{kindPassword, "", "CREATE USER app WITH PASSWORD '‹a20›';"},
	{kindPassword, "", "CREATE USER app IDENTIFIED BY '‹a20›';"},
	{kindPassword, "", "data:\n  password: «‹a20›»\n"},
	{kindNamed, "", "Authorization: Token ‹h40›"},
	{kindNamed, "", "- name: SESSION_SECRET\n  value: \"‹b43›=\""},
	{kindNamed, "", `<add key="ApiKey" value="‹a32›" />`},
	{kindNamed, "a.rs", `const CLIENT_SECRET: &str = "‹u40›";`},
	{kindNamed, "a.go", `var signingKey = []byte("‹a32›")`},
	{kindNamed, "a.js", `const s = process.env.JWT_SECRET || '‹h64›'`},
	{kindNamed, "a.ts", "const accessToken =\n  '‹a64›';"},
	{kindNamed, "a.py", `SECRET_KEY = "django-insecure-‹a12›(#‹a12›@%-‹a12›^*"`},
	{kindNamed, "", "secret_key_base: ‹h128›"},
	{kindNamed, "", "ENV API_TOKEN ‹a32›"},
	{kindNamed, "", "tool --api-key ‹a32› run"},
	{kindNamed, "", "TOKEN=${API_TOKEN:-‹a32›}"},
	{kindNamed, "", "https://example.com/v1?api_key=‹h32›&q=1"},
	{kindNamed, "", "APP_KEY=base64:‹b43›="},
	{kindNamed, "", "POSTMARK_SERVER_TOKEN=" + uuid},
	{kindURL, "", "redis://default:‹a9›/‹a20›=@cache:6379"},
	{kindURL, "", `"smtp:\/\/me%40example.com:‹a16›@mail"`},
	{kindURL, "", "DATABASE_URL=postgresql+asyncpg://app:‹h24›@10.0.0.5/app"},
	{kindConnection, "", `<add connectionString="Data Source=db;Password=‹a7›&‹a7›" />`},
	{kindPassword, "", "spring.datasource.password=‹a7›(‹a9›\n"},
	{kindPassword, "a.ps1", `$AdminPassword = "‹a14›!"`},
	{kindPassword, "a.ps1", `$password = ConvertTo-SecureString "‹a16›" -AsPlainText`},
	{kindPassword, "a.py", `connect(host="db", password="‹a16›")`},
	{kindPassword, "a.java", `ds.setPassword("‹a16›");`},
	{kindPassword, "", "requirepass ‹a24›"},
	{kindNamed, "a.rb", `:client_secret => '‹u32›',`},
	{kindNamed, "a.py", `os.environ["SERVICE_TOKEN"] = "‹h40›"`},
	{kindNamed, "a.py", `api_key: str = "‹a32›"`},
	{kindNamed, "a.js", `req.setHeader('X-Api-Key', '‹a32›')`},
	{kindNamed, "a.c", `#define API_KEY "‹a32›"`},
	{kindNamed, "a.tf", "variable \"api_token\" {\n  type = string\n  default = \"‹a40›\"\n}"},
	{kindNamed, "a.yml", "client_secret: >-\n  ‹a40›\n"},
	{kindNamed, "a.xml", `<string name="maps_api_key">‹a32›</string>`},
	{kindNamed, "a.plist", "<key>ApiSecret</key>\n  <string>‹a32›</string>"},
	{kindNamed, "a.toml", `encryption_key = "‹b43›="`},
	{kindNamed, "a.js", `jwt.sign(user, { secretOrKey: "‹h64›" })`},
	{"Discord bot token", "a.js", "client.login('«1‹d18›».‹a6›.‹a38›')"},
	{"Discord bot token", "a.js", "client.login('«7‹d17›».‹a6›.‹a27›')"},
	{"Telegram bot token", "", "https://api.telegram.org/bot‹d10›:AA‹u33›/getMe"},
	{"Slack bot token", "", "xoxb-‹d12›-‹d13›-‹a24›"},
	{"Slack webhook", "", "https://hooks.slack.com/services/T‹c10›/B‹c10›/‹a24›"},
	{"SendGrid API key", "", "SG.‹u22›.‹u43›"},
	{"GitHub app token", "", "https://x-access-token:ghs_‹a36›@github.com/a/b"},
	{"AWS secret access key", "", "aws configure set aws_secret_access_key ‹b40›"},
}

var passed = []struct{ file, text string }{
	{"", pem + "\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC...\n-----END PRIVATE KEY-----"},
	{"", pem + "\n<paste the key here>\n-----END PRIVATE KEY-----"},
	{"", pem + "\n" + strings.Repeat("X", 64) + "\n"},
	{"", begin + "CERTIFICATE-----\n‹b64›\n‹b64›\n"},
	{"", "ca: «" + begin + "CERTIFICATE-----\n‹b64›\n‹b64›»"},
	{"", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI‹b43› me@host"},
	{"", "postgres://postgres:postgres@db/app mysql://root:rootpassword@db redis://:p@ssw0rd123@db"},
	{"", "postgres://app:${DB_PASSWORD}@db postgres://%s:%s@db postgres://app:{password}@db x://a:$PGPASS2@db"},
	{"", "postgres://user:<password>@db x://u:[YOUR-PASSWORD]@db x://u:********@db x://app:app_dev_pw@db"},
	{"", "Server=db;User Id=sa;Password=YourStrong!Passw0rd;"},
	{"", "https://‹h32›@o1.ingest.sentry.io/1 http://host:8080?to=me2@example.com"},
	{"", `ghp_[A-Za-z0-9]{36} AKIA[0-9A-Z]{16} token = "^[a-f0-9]{32,64}$"`},
	{"", "sk-proj-your-openai-api-key-goes-right-here-ok xoxb-your-slack-bot-token-goes-here"},
	{"", "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz api_key: a1b2c3d4e5f6a7b8c9d0"},
	{"", "api_key: " + strings.Repeat("k3Zq9", 6)},
	{"", `eyJhbGciOiJIUzI1NiJ9.«{"sub":"1234567890","n":12}».‹u43›`},
	{"", "password_hash: $2b$12$‹a53›\npassword: $2b$12$‹a53›"},
	{"", "token_id: ‹a24›\nclient_id: ‹a32›\nnextPageToken: ‹a40›\npublic_key: ‹b43›="},
	{"", "RECAPTCHA_SITE_KEY=6L‹u38›\nSTRIPE_KEY=pk_test_‹a24›\nGPG_KEY=‹c40›"},
	{"", "cacheKey = '‹h32›'; token: '" + uuid + "'; kms_key_id = '" + uuid + "'"},
	{"", "github.com/a/token v1.0.0 h1:‹b43›=\nimage: a/auth@sha256:‹h64›"},
	{"", `{apiKey: "AIza‹u35›", authDomain: "a.firebaseapp.com"}`},
	{"", `mapboxToken = "pk.eyJ‹a60›.‹u22›"`},
	{"", "secretName: tls-cert-prod-2024\nsecret: my-app-oauth2-client-secret\npassword: «changeme123»"},
	{"", "token = getAccessTokenV2(ctx)\npassword = base64.b64decode(cfg2)\nsecret: /run/secrets/db_pw_1"},
	{"", `password: "{{ vault_db_password_2 }}" token: "op://dev/x1/token" secret: "ENC[AES256_GCM,data:‹b40›]"`},
	{"", `const tokenAddress = "0x‹h40›", token = "0x‹h40›"`},
	{"", "Fix the token ‹h40› in the parser. docker run -p 8080:8080 -u 1000:1000 x"},
	{"a.py", "names = ['ssh2_auth_password', 'ssh2_auth_pubkey_file', 'api_key', '‹a20›']"},
	{"a.go", "{hexKey: hexPKCS1TestPKCS8Key, secret: hmacSHA256KeyV2X509DER}"},
	{"", "secret: gss_krb5_rfc1964_keydata\ntoken: test-token-12345-abcde\napi_key: sk-test-0000-not-a-key"},
	{"", "[user]\n  signingkey = 3AA5C‹d11›"},
	{"a.js", `t=(e?.password??"")===(t?.password??""),eOo=(e,t)=>e?{proxy:e}:t?{proxy:null}:{},n1e="x"`},
	{"", `password = "MyPassword123!" secret = "s3cr3t-f0r-t3st1ng-0nly" token = "ghp_****************1a2B"`},
	{"", "accountSid: AC‹h32›\nprice_key: price_1‹a23›\napiKeyId: ‹a20›\nsecretVersion: ‹h32›\ntoken_sha256: ‹h64›"},
	{"", "STORAGE_KEY = 'app:v2:‹h8›'\nCACHE_KEY=‹h40›\nkey: ‹a26›\nPWD=/home/me/x7Kq2"},
	{"", "Authorization: Bearer <token>\nBearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...\nBasic «user:password»"},
	{"", "Authorization: Bearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.payload.signature"},
	{"", "token: eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9"},
	{"", "https://hooks.slack.com/services/T00000000/B00000000/" + strings.Repeat("X", 24)},
	{"", "data:image/png;base64,‹b60›/AKIA‹c16›/‹b60›"},
}

func TestCaught(t *testing.T) {
	m := newMaker(8)
	for _, c := range caught {
		text := m.fill(c.text)
		if got := Find(c.file, text); len(got) != 1 || got[0].Kind != c.kind {
			t.Errorf("%q: got %v, want one %s", text, got, c.kind)
		}
	}
}

func TestPassed(t *testing.T) {
	m := newMaker(9)
	for _, c := range passed {
		text := m.fill(c.text)
		if got := Find(c.file, text); got != nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
