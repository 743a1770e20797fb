package inline

import (
	"strings"

	"github.com/gustlock/gustlock/internal/text"
)

// action is what a call does. A method gets its receiver as the first argument.
type action int

const (
	nothing action = iota

	environ
	arguments
	standardInput
	parent
	lastProperty // The actions above need no call.

	remove // with its contents, if an option says so
	removeFolder
	removeTree
	emptyFolder
	rename
	copyFile
	open
	readFile
	writeFile
	appendFile
	writeHandle
	dump
	truncate
	chdir
	lastFileAction

	system  // a script or an argv, whose output is shown
	capture // a script, whose output is returned
	launch  // an argv, unless an option asks for a shell
	launchQuietly
	replaceProcess
	evaluate
	download
	connectSQLite
	connect
	query
	printLine
	printText
	lastProcessAction

	joinPath    // every part counts
	resolvePath // an absolute part starts afresh
	newPath
	absolute
	expandUser
	expandVariables
	dirname
	basename
	home
	cwd
	tempRoot
	makeTemp
	glob
	globBelow
	globDeep
	listNames
	listPaths
	walk
	exists
	isDir
	isFile
	lastPathAction

	identity
	forget // the result gives nothing of the arguments away
	getenv
	require
	formatPercent
	formatBraces
	joinTexts
	splitText
	trim
	shellQuote
	iterate
	appendItem
	shift
	scramble // the list is changed in place
	newArray
)

func (a action) isProperty() bool { return a > nothing && a < lastProperty }

const (
	global text.Words = "-"
	nodeFS text.Words = "fs fs.promises fs-extra fs-extra.promises fse graceful-fs"

	nodePath  text.Words = "path path.posix"
	fileUtils text.Words = "FileUtils"
	texts     text.Words = "<string> <opaque>"
)

// calls lists the functions and methods that matter. The first row that fits wins.
var calls = []struct {
	languages Language
	owners    text.Words
	names     text.Words
	action    action
}{
	{Python, "shutil", "rmtree", removeTree},
	{Python, "os", "remove unlink", remove},
	{Python, "os", "rename replace renames", rename},
	{Python, "shutil", "move", rename},
	{Python, "shutil", "copy copy2 copyfile", copyFile},
	{Python, "- io codecs <path>", "open", open},
	{Python, "json yaml pickle toml", "dump safe_dump", dump},
	{Python, "os", "truncate", truncate},
	{Python, "os", "chdir", chdir},
	{Python, "os", "execv execvp execl execlp", replaceProcess},
	{Python, "os.path", "expandvars", expandVariables},
	{Python, "shlex", "quote", shellQuote},
	{Python, "os", "system", system},
	{Python, "os subprocess", "popen getoutput getstatusoutput", capture},
	{Python, "subprocess", "run call check_call Popen", launch},
	{Python, "subprocess", "check_output", launchQuietly},
	{Python, global, "exec eval", evaluate},
	{Python, "urllib.request urllib urllib2", "urlopen Request", download},
	{Python, "requests httpx", "get post put patch", download},
	{Python, "sqlite3", "connect Connection", connectSQLite},
	{Python, "psycopg psycopg2 pymysql MySQLdb mysql.connector asyncpg pyodbc pg8000 sqlalchemy", "connect create_engine", connect},
	{Python, "django.db.connection", "cursor", connect},
	{Python, global, "print", printLine},
	{Python, "pprint", "pprint", printLine},
	{Python, "sys.stdout sys.stderr sys.stdout.buffer", "write", printText},
	{Python, "os", "environ", environ},
	{Python, "os", "getenv", getenv},
	{Python, "sys", "argv", arguments},
	{Python, "sys", "stdin", standardInput},
	{Python, "os.path", "join", resolvePath},
	{Python, "- pathlib", "Path PurePath PosixPath", newPath},
	{Python, "os.path", "abspath realpath", absolute},
	{Python, "os.path <path>", "expanduser", expandUser},
	{Python, "Path pathlib.Path", "home", home},
	{Python, "os Path pathlib.Path", "getcwd cwd", cwd},
	{Python, "tempfile", "gettempdir", tempRoot},
	{Python, "tempfile", "mkdtemp TemporaryDirectory mktemp", makeTemp},
	{Python, "glob", "glob iglob", glob},
	{Python, "os", "listdir", listNames},
	{Python, "os", "scandir", listPaths},
	{Python, "os", "walk", walk},
	{Python, "shlex", "split", splitText},
	{Python, "- os os.path sqlalchemy", "str list tuple set sorted reversed compile fspath normpath text", identity},
	{Python, "- hashlib", "len bool sum any all type md5 sha1 sha256", forget},
	{Python, "<string>", "format", formatBraces},

	{JavaScript, nodeFS + " Deno", "rm rmSync unlink unlinkSync", remove},
	{JavaScript, "Deno", "remove removeSync", remove},
	{JavaScript, nodeFS, "rmdir rmdirSync", removeFolder},
	{JavaScript, nodeFS, "remove removeSync", removeTree},
	{JavaScript, "- rimraf", "rimraf rimrafSync sync", removeTree},
	{JavaScript, nodeFS, "emptyDir emptyDirSync", emptyFolder},
	{JavaScript, nodeFS + " Deno", "rename renameSync move moveSync", rename},
	{JavaScript, nodeFS + " Deno", "copyFile copyFileSync", copyFile},
	{JavaScript, nodeFS + " Deno Bun", "readFile readFileSync readTextFile readTextFileSync createReadStream file", readFile},
	{JavaScript, nodeFS + " Deno", "writeFile writeFileSync writeTextFile writeTextFileSync outputFile outputFileSync createWriteStream", writeFile},
	{JavaScript, "Bun", "write", writeFile},
	{JavaScript, nodeFS, "appendFile appendFileSync", appendFile},
	{JavaScript, nodeFS, "open openSync", open},
	{JavaScript, nodeFS + " Deno", "truncate truncateSync", truncate},
	{JavaScript, "process Deno", "chdir", chdir},
	{JavaScript, "child_process shelljs", "exec execSync", capture},
	{JavaScript, "- Bun bun zx", "$", system},
	{JavaScript, "child_process Bun execa", "spawn spawnSync execFile execFileSync execa execaSync", launchQuietly},
	{JavaScript, "Deno", "Command", launchQuietly},
	{JavaScript, "- vm", "eval Function runInThisContext runInNewContext", evaluate},
	{JavaScript, global, "fetch", download},
	{JavaScript, "http https axios", "get post put", download},
	{JavaScript, "- sqlite sqlite3 bun:sqlite", "better-sqlite3 Database DatabaseSync", connectSQLite},
	{JavaScript, "pg mysql mysql2 mysql2.promise", "Client Pool createConnection createPool", connect},
	{JavaScript, "console", "log info error warn dir", printLine},
	{JavaScript, "process.stdout process.stderr", "write", printText},
	{JavaScript, "process Deno Bun", "env", environ},
	{JavaScript, "process Deno Bun", "argv args", arguments},
	{JavaScript, "process", "stdin", standardInput},
	{JavaScript, nodePath, "join", joinPath},
	{JavaScript, nodePath, "resolve", absolute},
	{JavaScript, "os", "homedir", home},
	{JavaScript, "process Deno", "cwd", cwd},
	{JavaScript, "os", "tmpdir", tempRoot},
	{JavaScript, nodeFS + " Deno", "mkdtemp mkdtempSync makeTempDir makeTempDirSync", makeTemp},
	{JavaScript, nodeFS + " glob fast-glob", "globSync sync", glob},
	{JavaScript, nodeFS, "readdir readdirSync", listNames},
	{JavaScript, global, "require import", require},
	{JavaScript, "- util " + nodePath, "String normalize promisify", identity},

	{Ruby, fileUtils, "rm_rf rm_r rmtree remove_dir remove_entry remove_entry_secure", removeTree},
	{Ruby, fileUtils + " File", "rm rm_f remove remove_file delete unlink", remove},
	{Ruby, fileUtils + " File", "mv move rename", rename},
	{Ruby, fileUtils, "cp copy", copyFile},
	{Ruby, "File", "open new", open},
	{Ruby, "File", "truncate", truncate},
	{Ruby, "File IO", "read readlines binread foreach", readFile},
	{Ruby, "File IO", "write binwrite", writeFile},
	{Ruby, fileUtils + " Dir", "chdir cd", chdir},
	{Ruby, "Kernel Process", "system exec spawn", system},
	{Ruby, "IO Open3", "popen capture2 capture2e capture3 popen3", capture},
	{Ruby, "URI Net.HTTP", "open get post", download},
	{Ruby, "SQLite3.Database", "new open", connectSQLite},
	{Ruby, "PG Mysql2.Client", "connect new", connect},
	{Ruby, global, "puts p pp", printLine},
	{Ruby, "File", "join", joinPath},
	{Ruby, "File", "expand_path absolute_path realpath", absolute},
	{Ruby, "Pathname", "new", newPath},
	{Ruby, "Dir", "home", home},
	{Ruby, fileUtils + " Dir Pathname", "pwd getwd", cwd},
	{Ruby, "Dir", "tmpdir", tempRoot},
	{Ruby, "Dir", "mktmpdir", makeTemp},
	{Ruby, "Dir", "glob", glob},
	{Ruby, "Dir", "children", listNames},
	{Ruby, global, "Pathname", newPath},
	{Ruby, "- URI", "URI parse", identity},

	{Perl, "- File.Path", "rmtree remove_tree", removeTree},
	{Perl, "- File.Copy", "move", rename},
	{Perl, "- LWP.Simple", "get", download},
	{Perl, "DBI", "connect", connect},
	{Perl, global, "say", printLine},
	{Perl, "File.Spec", "catfile catdir", joinPath},
	{Perl, "- Cwd", "cwd getcwd", cwd},
	{Perl, "- File.Temp", "tempdir", makeTemp},
	{Perl, global, "shift", shift},
	{Perl | PHP, global, "join implode", joinTexts},
	{Perl, global, "open", open},

	{PHP, global, "fopen", open},
	{PHP, global, "file_get_contents file", readFile},
	{PHP, global, "file_put_contents", writeFile},
	{PHP, global, "fwrite fputs", writeHandle},
	{PHP, global, "shell_exec exec popen proc_open", capture},
	{PHP, global, "SQLite3", connectSQLite},
	{PHP, global, "PDO mysqli", connect},
	{PHP, global, "echo print_r var_dump", printText},
	{PHP, global, "getenv", getenv},
	{PHP, global, "getcwd", cwd},
	{PHP, global, "sys_get_temp_dir", tempRoot},
	{PHP, global, "escapeshellarg", shellQuote},
	{PHP, global, "array", newArray},
	{PHP, global, "array_map", iterate},

	{Perl | PHP, global, "unlink", remove},
	{Perl | PHP, global, "rename", rename},
	{Perl | PHP, global, "copy", copyFile},
	{Perl | PHP, global, "chdir", chdir},
	{Perl | PHP, global, "glob", glob},
	{Ruby | Perl | PHP | Awk, global, "system exec spawn passthru", system},
	{Ruby | Perl | PHP, global, "eval", evaluate},
	{Ruby | Perl | PHP, global, "print", printText},
	{Awk, global, "print", printLine},
	{Ruby | Perl | PHP | Awk, global, "sprintf", formatPercent},
	{Ruby | Perl | PHP | Awk, global, "ENV $ENV $_ENV $_SERVER ENVIRON", environ},
	{Ruby | Perl | PHP, global, "ARGV $ARGV $argv", arguments},
	{Ruby | PHP, global, "STDIN $stdin ARGF", standardInput},
	{Python, global, "__import__", require},
	{Python, "importlib", "import_module", require},
	{Python, global, "map", iterate},

	{anyLanguage, "<path>", "unlink delete", remove},
	{anyLanguage, "<path>", "rmtree", removeTree},
	{anyLanguage, "<path>", "rename replace", rename},
	{anyLanguage, "<path> <file>", "read read_text read_bytes readlines readline", readFile},
	{anyLanguage, "<path>", "write write_text write_bytes", writeFile},
	{anyLanguage, "<path>", "parent", parent},
	{anyLanguage, "<path>", "joinpath join", resolvePath},
	{anyLanguage, "<path>", "resolve absolute expand_path realpath", absolute},
	{anyLanguage, "<path>", "glob", globBelow},
	{anyLanguage, "<path>", "rglob", globDeep},
	{anyLanguage, "<path>", "iterdir children", listPaths},
	{anyLanguage, "- os.path File <path> " + nodePath, "dirname", dirname},
	{anyLanguage, "- os.path File " + nodePath, "basename", basename},
	{anyLanguage, "- os.path File Dir <path> " + nodeFS, "exists exist? existsSync file_exists", exists},
	{anyLanguage, "- os.path File <path>", "isdir is_dir directory?", isDir},
	{anyLanguage, "- os.path File <path>", "isfile is_file file?", isFile},
	{anyLanguage, "<file>", "write writelines puts print", writeHandle},
	{anyLanguage, "<database>", "execute executescript executemany execute_batch exec exec_driver_sql query run prepare do", query},
	{anyLanguage, "<database>", "cursor connect begin", identity},
	{anyLanguage, "<environment>", "get fetch", getenv},
	{anyLanguage, "<list>", "forEach each map flatMap", iterate},
	{anyLanguage, "<list>", "append push add", appendItem},
	{anyLanguage, "<list>", "remove discard delete pop shift splice clear reject! select!", scramble},
	{anyLanguage, "<list> <string>", "join", joinTexts},
	{anyLanguage, "<string>", "split", splitText},
	{anyLanguage, texts, "strip trim chomp rstrip", trim},
	{anyLanguage, texts + " <path>", "toString to_s as_posix decode encode read", identity},
	{anyLanguage, texts + " <name>", "length size count startswith startsWith includes status status_code returncode", forget},
}

func (e *evaluator) isKnownCall(v *value) bool { return v.kind == name && e.actionOf(v) != nothing }

func (e *evaluator) actionOf(callee *value) action {
	owner, member := string(global), callee.text
	if dot := strings.LastIndexByte(member, '.'); dot >= 0 {
		owner, member = member[:dot], member[dot+1:]
	}
	for i := range calls {
		if row := &calls[i]; row.languages.is(e.Language) && row.names.Has(member) && row.owners.Has(owner) {
			return row.action
		}
	}
	return nothing
}
