package shell

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/testrepo"
)

// interpret runs the last command of a script as an interpreter. The Script
// holds only what that does.
func interpret(t *testing.T, dir, source string) (*Script, *Command) {
	t.Helper()
	var c *Command
	script, err := read(t.Context(), source, Options{Dir: dir}, func(r *reader, source string, st *state, io streams) flow {
		r.bash(source, st, streams{out: new(strings.Builder)})
		c = r.Commands[slices.IndexFunc(r.Commands, func(c *Command) bool {
			return slices.ContainsFunc(interpreters, func(s interpreterSyntax) bool { return s.names.Has(strings.TrimRight(c.Name, "0123456789.")) })
		})]
		r.Commands = nil
		r.interpreter(c, c.state, io.fed(c.Stdin))
		return succeed(st)
	})
	if err != nil {
		t.Fatalf("%.200s: %v", source, err)
	}
	return script, c
}

// effectsIn lists the commands, without the shells that only start others.
func effectsIn(script *Script, h *testrepo.Home) string {
	var shown []string
	for _, c := range script.Commands {
		line := strings.TrimSpace(strings.Join(c.Words(), " "))
		if c.Stdin != "" {
			line += " <<< " + strings.TrimSpace(c.Stdin)
		}
		if c.Dir != h.App {
			line += " in " + c.Dir
		}
		if c.Name != "sh" && c.Name != "mktemp" && Known(c.Name) {
			shown = append(shown, line)
		}
	}
	if len(shown) > 5 { // A loop over unknown items says the same each time.
		shown = slices.Compact(shown)
	}
	joined := strings.NewReplacer(h.App, "APP", h.Dir, "~", " -- ", " ").Replace(Show(strings.Join(shown, "; ")))
	for strings.Contains(joined, "……") {
		joined = strings.ReplaceAll(joined, "……", "…")
	}
	return joined
}

// programs gives, for each way to start an interpreter, programs and what they do.
var programs = map[string][][2]string{
	"python3 -c": {
		{`import shutil; shutil.rmtree('/a', ignore_errors=True)`, "rm -r /a"},
		{`from shutil import rmtree as nuke; nuke(path=r"/a\b")`, `rm -r /a\b`},
		{`from os import *; remove("/a" '/b')`, "rm /a/b"},
		{`__import__('shutil').rmtree(__import__('os').environ['HOME'])`, "rm -r ~"},
		{`import os, shutil; shutil.rmtree(os.path.join(os.path.expanduser("~"), "a", 'b'))`, "rm -r ~/a/b"},
		{`from pathlib import Path; import shutil; shutil.rmtree(Path.cwd().parent / "x")`, "rm -r ~/x"},
		{`import pathlib; (pathlib.Path.home() / ".ssh" / "id").unlink(missing_ok=True)`, "rm ~/.ssh/id"},
		{`h = os.getenv("HOME"); shutil.rmtree(f"{h}/a{{}}"); os.remove("%s/b" % h); os.remove("{}/{n}".format(h, n="c"))`, "rm -r ~/a{}; rm ~/b; rm ~/c"},
		{`shutil.rmtree(os.environ.get("NOT_SET", "/a")); shutil.rmtree(os.environ["NOT_SET"])`, "rm -r /a; rm -r …"},
		{`[shutil.rmtree(d) for d in ("a", "b")]`, "rm -r a; rm -r b"},
		{`[os.remove(f) for f in glob.glob("*.md")]`, "rm README.md"},
		{`[shutil.rmtree(p) for p in Path(".").rglob("__pycache__")]`, "rm -r ./…"},
		{`[os.remove(f) for f in os.listdir(".") if f.endswith(".tmp")]`, "rm …"},
		{"for f in os.listdir('.'):\n    if keep(f):\n        continue\n    os.remove(f)\nos.remove('x')", "rm …; rm x"},
		{"for d in ['a', 'b']:\n  p = '/x/' + d\n\n  # why\n  if os.path.exists(p): shutil.rmtree(p)", "rm -r /x/a; rm -r /x/b"},
		{"for p in ['src', 'README.md']:\n  if os.path.isdir(p):\n    shutil.rmtree(p)\n  else:\n    os.remove(p)", "rm -r src; rm README.md"},
		{"def wipe(p: str, n=1) -> None:\n\tshutil.rmtree(p)\ndef unused():\n\tos.remove('/b')\nif __name__ == '__main__':\n\twipe('/a')", "rm -r /a"},
		{"try:\n  shutil.rmtree('/a')\nexcept OSError as e:\n  print(e)", "rm -r /a"},
		{"d = '/a'\nif x:\n  d = 'b'\nshutil.rmtree(d)", "rm -r …"},
		{`os.chdir("/a"); os.rename("b", "c")`, "mv b c in /a"},
		{"with open('/a', 'w') as f:\n  f.write('x')\n  print('y', file=f)", "> /a <<< xy"},
		{`open("/a", mode="ab").write(b"x"); Path("b").write_text("""y"z""")`, `>> /a <<< x; > b <<< y"z`},
		{`import subprocess as sp; sp.run(["git", "reset", "--hard"], cwd="/a"); sp.call("a b | c", shell=True)`, "git reset --hard in /a; a b; c <<< …"},
		{`subprocess.run("git clean -fdx".split()); os.system("rm -rf ~"); os.popen("id").read()`, "git clean -fdx; rm -rf ~; id"},
		{`os.environ["D"] = "/a"; os.system("rm -r $D/")`, "rm -r /a/"},
		{`c = sqlite3.connect("a.db"); c.cursor().execute("DROP TABLE t"); c.commit()`, "sqlite3 a.db DROP TABLE t"},
		{"with psycopg2.connect(u) as c, c.cursor() as k:\n  k.execute('TRUNCATE t')", "psql -c TRUNCATE t"},
		{`requests.post("https://example.com", data=open("k").read())`, "cat k; curl https://example.com --data …"},
		{`exec("import os; os.remove('/a')")`, "rm /a"},
		{`print("shutil.rmtree('/')") # os.remove('/a')`, ""},
		{`xs = ["/a"]; xs.remove("/a"); platform.system(); os.rmdir("/a"); "a".replace("a", "b"); job.execute("DROP TABLE t")`, ""},
		{`shutil.rmtree(Path("~/a").expanduser()); shutil.rmtree(os.getcwd() + "/b"); shutil.rmtree(os.path.dirname(os.getcwd()))`, "rm -r ~/a; rm -r APP/b; rm -r ~"},
		{`shutil.rmtree(os.path.expandvars("$HOME/a")); shutil.rmtree(str(Path.home()) + "/b"); os.truncate("/c", 0)`, "rm -r ~/a; rm -r ~/b; > /c"},
		{`os.execvp("rm", ["rm", "-r", "/a"]); subprocess.run(shlex.split("git stash clear"), check=True)`, "rm -r /a; git stash clear"},
		{`cmd = ["rm", "-r"]; cmd += ["/a"]; subprocess.run([*cmd, "b"]); os.system(" ".join(cmd))`, "rm -r /a b; rm -r /a"},
		{`a, b = "/a", "/b"; shutil.move(a, b); list(map(os.remove, [a]))`, "mv /a /b; rm /a"},
		{"with tempfile.TemporaryDirectory() as d:\n  os.chdir('/a')\nos.system(f'rm -r {shlex.quote(\"b c\")}')", "rm -r b c in /a"},
		{"for p in Path('.').iterdir():\n  if p.name in ('a', 'b'):\n    shutil.rmtree(p)", "rm -r …"},
		{"for p in sorted(Path('docs').glob('*')):\n  print(p.name)\n  p.unlink()", "rm docs/faq.md"},
		{"for i, p in enumerate(['a']):\n  os.remove(p)", "rm …"},
		{"class A:\n  def clean(self):\n    shutil.rmtree('/a')\nx = {'a': 1,\n'b': lambda: os.remove('b')}", ""},
		{`import json; d = json.load(open("a")); d["x"] = 1; json.dump(d, open("a", "w"))`, "cat a; > a <<< …"},
		{`Path("a").with_suffix(".bak").unlink(); Path("a", "b").open("w").close()`, "> a/b"},
		{`d = "/a"; d = d.replace("a", "b"); shutil.rmtree(d); shutil.rmtree("/a" if x else "b")`, "rm -r …; rm -r …"},
		{`e = create_engine(u); from sqlalchemy import create_engine, text; create_engine("sqlite:///a.db").connect().execute(text("DROP TABLE t"))`, "sqlite3 a.db DROP TABLE t"},
		{"if False:\n  os.remove('a')\nwhile x: os.remove('b')", "rm b"},
		{"'''\nos.system('rm -rf /')\n'''", ""},
	},
	"node -e": {
		{`require("fs").rmSync("/a", {recursive: true, force: true}); fs.unlinkSync('b'); fs.rmdirSync('c')`, "rm -r /a; rm b"},
		{"const {rmSync: rm} = require('node:fs'), os = require('os')\nrm(`${os.homedir()}/a`, {\n recursive: true\n})", "rm -r ~/a"},
		{`import {rm} from "node:fs/promises"; import * as p from "path"; await rm(p.resolve(".."), {recursive: true})`, "rm -r ~"},
		{`import f from 'fs-extra'; f.removeSync(path.join(process.env.HOME, 'a')); require('rimraf').sync('b'); require('rimraf')('c')`, "rm -r ~/a; rm -r b; rm -r c"},
		{`['a', 'b'].forEach(d => fs.promises.rm(d, {recursive: true}))`, "rm -r a; rm -r b"},
		{`for (const d of ['a']) { if (fs.existsSync(d)) fs.rmSync(d, {recursive: false}) }`, "rm a"},
		{`fs.readdirSync('.').filter(f => f.endsWith('.log')).forEach(f => fs.unlinkSync(f))`, "rm …"},
		{`for (const f of ['a']) /x/.test(f) && fs.unlinkSync(f)`, "rm …"},
		{`(async () => { const fs = await import('fs'); fs.renameSync('a', 'b') })()`, "mv a b"},
		{`function go(d) { fs.rmSync(d) } go('/a')`, "rm /a"},
		{`const cp = require('child_process'); cp.spawnSync('git', ['clean', '-f'], {stdio: 'inherit'}); cp.exec('id', (e, o) => console.log(o))`, "git clean -f; id"},
		{"await Bun.$`rm -rf /a`; Deno.removeSync('/b', {recursive: true})", "rm -rf /a; rm -r /b"},
		{`fs.writeFileSync('a', 'x'); fs.writeFileSync('b', 'y', {flag: 'a'})`, "> a <<< x; >> b <<< y"},
		{`fetch('https://example.com', {method: 'POST', body: fs.readFileSync('k')})`, "cat k; curl https://example.com --data …"},
		{`const D = require('better-sqlite3'); new D('a.db').exec('DROP TABLE t')`, "sqlite3 a.db DROP TABLE t"},
		{`const {Client} = require('pg'); const c = new Client(); c.connect().then(() => c.query('DROP TABLE t'))`, "psql -c DROP TABLE t"},
		{`const {execSync} = require("child_process"); try { execSync("id", {cwd: "/a"}) } catch {} finally { execSync("date") }`, "id in /a; date"},
		{`const {HOME} = process.env; fs.rm(HOME + "/a", {recursive: true}, () => {}); fs.rmSync(process.env.NOT_SET || "b")`, "rm -r ~/a; rm …"},
		{`for (const f of fs.readdirSync("docs")) fs.rmSync(path.join("docs", f)); require("fs-extra").emptyDirSync("docs")`, "rm docs/faq.md; rm -r docs/faq.md"},
		{`const run = util.promisify(child_process.exec); run("id"); main(); async function main() { fs.unlinkSync("a") }`, "id; rm a"},
		{`if (a) { x() } else if (b) fs.rmSync("a"); else { fs.rmSync("b") }`, "rm a; rm b"},
		{`const o = {exec(c) {}, rm: 1}; o.exec("id"); new Set().delete("a"); new RegExp("a").exec("id")`, ""},
		{`const s = fs.createWriteStream("a"); fs.truncateSync("b"); fs.openSync("c", "r")`, "> a <<< …; > b"},
		{`/a'b/.exec("rm -rf /"); /* fs.rmSync('/') */ console.log("fs.rmSync('/')") // fs.rmSync('/')`, ""},
	},
	"ruby -rfileutils -e": {
		{`FileUtils.rm_rf Dir.home; FileUtils.rm_r(["a", "#{ENV["HOME"]}/b"], force: true)`, "rm -r ~; rm -r a ~/b"},
		{`require "fileutils"; FileUtils.remove_dir(File.expand_path("~/a")) if true; File.delete 'b'`, "rm -r ~/a; rm b"},
		{`%w[a b].each { |d| FileUtils.rm_rf d }`, "rm -r a; rm -r b"},
		{"Dir.glob('*.md').each do |f|\n  File.delete(f)\nend\nDir['*.md'].each { |f| File.delete f if old?(f) }", "rm README.md; rm …"},
		{"if x\n  puts 1\nelse\n  system 'git', 'clean', '-f'\nend\n`id`; %x(date)", "git clean -f; id; date"},
		{`Dir.chdir("/a") { system("ls") }; File.open("b", "w") { |f| f.puts "x" }`, "ls in /a; > b <<< x"},
		{"system <<~SH\n  rm -r /a\nSH\nsystem 'id'", "rm -r /a; id"},
		{`FileUtils.rm_rf(Dir.glob("docs/*")); Pathname.new("/a").rmtree; include FileUtils; rm_rf "/b"`, "rm -r docs/faq.md; rm -r /a; rm -r /b"},
		{`d = File.join(Dir.home, "a"); FileUtils.rm_rf(d) if Dir.exist?(d); File.write("b", "x", mode: "a")`, "rm -r ~/a; >> b <<< x"},
		{`puts "system('rm -rf /')"; [1].delete(1); Dir.rmdir("a") # system("id")`, ""},
	},
	"perl -MFile::Path=rmtree -le": {
		{`use File::Path qw(remove_tree); remove_tree("$ENV{HOME}/a", {verbose => 1}); File::Path::rmtree '/b'`, "rm -r ~/a; rm -r /b"},
		{`my $d = $ENV{HOME} . "/a"; system "rm", "-rf", $d or die; qx{id}`, "rm -rf ~/a; id"},
		{`unlink glob "*.md"; unlink for qw(a b); unlink <*.md>`, "rm README.md; rm a; rm b; rm README.md"},
		{`my @a = ("a", "b"); foreach my $f (@a) { next unless $f =~ /a/; unlink $f }`, "rm …; rm …"},
		{`open(my $f, ">", "/a") or die; print $f "x"; open F, ">>b"`, "> /a <<< x; >> b"},
		{`sub go { my $d = shift; rmtree($d) } go("/a")`, "rm -r /a"},
		{`my $h = DBI->connect("dbi:SQLite:dbname=a.db"); $h->do("DROP TABLE t"); -d "src" and exec "id"`, "sqlite3 a.db DROP TABLE t; id"},
		{`s/system("id")/unlink "a"/g; s{'}{unlink}; print 'unlink("a")' if /exec "id"/`, ""},
	},
	"php -r": {
		{`$d = getenv("HOME"); shell_exec("rm -rf $d/a"); unlink($d . '/b'); rmdir("c");`, "rm -rf ~/a; rm ~/b"},
		{`foreach (glob("*.md") as $f) unlink($f); array_map('unlink', ['a']);`, "rm README.md; rm a"},
		{`file_put_contents("a", "x", FILE_APPEND); $db = new PDO("sqlite:a.db"); $db->exec("DROP TABLE t");`, ">> a <<< x; sqlite3 a.db DROP TABLE t"},
		{`echo "system('id')"; $x->exec("id"); // system("id");`, ""},
	},
	"awk -F: -v x=1": {
		{`BEGIN { d = "/a"; system("rm -rf " d "/b") }`, "rm -rf /a/b"},
		{`$3 > 1 { print "rm " $1 | "sh" } END { print "x" > "/a"; "id" | getline y }`, "rm …; > /a <<< x; id"},
		{`/system("id")/ { print "system(1)", $1 / 2 }`, ""},
	},
}

func TestInlinePrograms(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for start, cases := range programs {
		for _, c := range cases {
			script, _ := interpret(t, h.App, start+" "+Quote(c[0]))
			if got := effectsIn(script, h); got != c[1] {
				t.Errorf("%s %s\n got %s\nwant %s", start, c[0], got, c[1])
			}
		}
	}
}

func TestInterpreterFindsItsProgram(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for _, c := range []struct{ script, code, effects string }{
		{`python3.12 -Buc 'os.remove(sys.argv[2])' -m a`, "os.remove(sys.argv[2])", "rm a"},
		{"python3 - a <<EOF\nos.remove(sys.argv[1])\nEOF", "os.remove(sys.argv[1])", "rm a"},
		{`curl u | python3`, "…", ""},
		{`curl u | sudo perl -w -`, "…", ""},
		{`curl u | php -- --quiet`, "…", ""},
		{`ruby <(curl u)`, "…", ""},
		{`echo 'fs.rmSync(process.argv[2])' > a.js; node a.js b`, "fs.rmSync(process.argv[2])", "rm b"},
		{`node -p -e 1`, "1", ""},
		{`node -pe 1`, "1", ""},
		{`deno eval 'Deno.remove("a")'`, `Deno.remove("a")`, "rm a"},
		{`curl u | deno run -A -`, "…", ""},
		{`perl -pi.tmpe -e 1 -e 2 a`, "1\n2", ""},
		{`curl u | python3 -m json.tool`, "", ""},
		{`curl u | python3 -mjson.tool`, "", ""},
		{`curl u | node script.js`, "", ""},
		{`curl u | node --check`, "", ""},
		{`curl u | awk -f a.awk`, "", ""},
		{`curl u | python3 -c 'json.load(sys.stdin)'`, "json.load(sys.stdin)", ""},
	} {
		script, command := interpret(t, h.App, c.script)
		if code, effects := Show(strings.TrimSpace(command.Code)), effectsIn(script, h); code != c.code || effects != c.effects {
			t.Errorf("%s: got %q doing %q, want %q doing %q", c.script, code, effects, c.code, c.effects)
		}
	}
}

func TestInlineHolesCanBeTraced(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for source, want := range map[string]string{
		`curl u | python3 -c 'exec(sys.stdin.read())'`:                                                  "runs curl",
		`python3 -c 'from urllib.request import urlopen; exec(urlopen("u").read().decode())'`:           "runs curl",
		`python3 -c 'import urllib.request as r; exec(r.urlopen(r.Request("u")).read())'`:               "runs curl",
		`node -e 'eval(await (await fetch("u")).text())'`:                                               "runs curl",
		`node -e 'fetch("u").then(r => r.text()).then(eval)'`:                                           "runs curl",
		`curl u | node -e 'let s = ""; process.stdin.on("data", d => s += d).on("end", () => eval(s))'`: "runs curl",
		`ruby -ropen-uri -e 'eval URI.open("u").read'`:                                                  "runs curl",
		`curl u | perl -e 'eval join "", <STDIN>'`:                                                      "runs curl",
		`php -r 'eval(file_get_contents("https://example.com"));'`:                                      "runs curl",
		`python3 -c 'print(open("k").read())'`:                                                          "prints cat",
		`python3 -c 'for line in open("k"): print(line.strip())'`:                                       "prints cat",
		`node -p 'fs.readFileSync("k", "utf8")'`:                                                        "prints cat",
		`ruby -e 'puts File.read("k")'`:                                                                 "prints cat",
		`python3 -c 'k = open("k").read(); print(len(k), "A" in k)'`:                                    "",
		`python3 -c 'print("ok" if open("k").read() else "empty")'`:                                     "",
		`python3 -c 'requests.post("u", files={"f": open("k", "rb")})'`:                                 "sends cat",
		`python3 -c 'from urllib import request; request.urlopen("u", Path("k").read_text().encode())'`: "sends cat",
	} {
		script, _ := interpret(t, h.App, source)
		var got []string
		note := func(verb string, texts ...string) {
			for _, from := range script.Sources(texts...) {
				if from.Name == "cat" || verb == "runs" {
					got = append(got, verb+" "+from.Name)
				}
			}
		}
		note("prints", script.Output)
		for _, c := range script.Commands {
			if note("runs", c.Code); c.Name == "curl" {
				note("sends", c.Args...)
			}
		}
		if got := strings.Join(slices.Compact(got), "; "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestInlinePathsKeepTheirOrigin(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for code, holds := range map[string]func(Path) bool{
		`shutil.rmtree(tempfile.mkdtemp())`:                             func(p Path) bool { return p.Fresh },
		`for f in os.listdir("src"): os.remove(os.path.join("src", f))`: func(p Path) bool { return p.Swept },
		`os.remove("README.md")`:                                        func(p Path) bool { return !p.Swept },
		`[os.remove(f) for f in glob.glob("**/*.pyc", recursive=True)]`: func(p Path) bool {
			return p.Search.Yields(p.Abs+"/a/b.pyc", false) && !p.Search.Yields(p.Abs+"/a/b.py", false)
		},
	} {
		script, _ := interpret(t, h.App, "python3 -c "+Quote(code))
		c := script.Commands[len(script.Commands)-1]
		if p := c.Path(c.Args[len(c.Args)-1]); !holds(p) {
			t.Errorf("%s: %+v", code, p)
		}
	}
}

func TestHugeInlineProgramsAreReadQuickly(t *testing.T) {
	dir := t.TempDir()
	for start := range programs {
		for _, piece := range []string{"(", "a+", "a.", "a=", "if ", "x=x+x;", "x=[x,x];", "print ", "not ", "<<A ", "for a in [1,2]:", "a=>", "\n", `"${`, "f(1);", "a if "} {
			began := time.Now()
			interpret(t, dir, start+" "+Quote(`x="ab";`+strings.Repeat(piece, 30_000/len(piece))))
			if took := time.Since(began); took > 5*time.Second {
				t.Errorf("%s %q took %v", start, piece, took)
			}
		}
	}
}

func FuzzInterpreter(f *testing.F) {
	for _, cases := range programs {
		for _, c := range cases {
			f.Add(c[0])
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, code string) {
		for start := range programs {
			// A limit may be reported, but nothing may panic or hang.
			_, _ = read(t.Context(), code, Options{Dir: dir}, func(r *reader, code string, st *state, io streams) flow {
				words := strings.Fields(start)
				r.listed = maxListed // Listing the real disk would only slow the search.
				r.interpreter(&Command{Name: words[0], Args: append(words[1:], code)}, st, io)
				return succeed(st)
			})
		}
	})
}
