package fspath

import "testing"

func actAsWindows(t *testing.T, windows bool) {
	before := onWindows
	onWindows = windows
	t.Cleanup(func() { onWindows = before })
}

func TestResolveOnWindows(t *testing.T) {
	actAsWindows(t, true)
	const onDrive, onShare = "C:/work/app", "//nas/code/app"
	for _, test := range []struct{ dir, given, want string }{
		{onDrive, `src\a.go`, "C:/work/app/src/a.go"},
		{onDrive, `.\src/..\.env`, "C:/work/app/.env"},
		{onDrive, `..\..\..\..\Windows`, "C:/Windows"},
		{onDrive, `d:\data\\x\`, "d:/data/x"},
		{onDrive, `D:`, "D:/"},
		{onDrive, `\Users\dev`, "C:/Users/dev"},
		{onDrive, `\\?\C:\work\app\.env`, "C:/work/app/.env"},
		{onDrive, `\\nas\code\app\.env`, "//nas/code/app/.env"},
		{onDrive, `\\?\UNC\nas\code\app`, "//nas/code/app"},
		{onDrive, `\\wsl.localhost\Ubuntu\home`, "//wsl.localhost/Ubuntu/home"},
		{onShare, `src\a.go`, "//nas/code/app/src/a.go"},
		{onShare, `..\..\..\data`, "//nas/code/data"},
		{onShare, `\top`, "//nas/code/top"},
		{"/", `a\b`, "/a/b"},
	} {
		if got := Resolve(test.dir, test.given); got != test.want {
			t.Errorf("%s in %s is %s, want %s", test.given, test.dir, got, test.want)
		}
	}
}

func TestResolveElsewhere(t *testing.T) {
	actAsWindows(t, false)
	for given, want := range map[string]string{
		`a\b`:          `/app/a\b`,
		"//etc/passwd": "/etc/passwd",
		"c:notes":      "/app/c:notes",
		"1:/x":         "/app/1:/x",
		`C:\a\..\..\b`: "C:/b",
	} {
		if got := Resolve("/app", given); got != want {
			t.Errorf("%s is %s, want %s", given, got, want)
		}
	}
}

func TestClimbingEndsAtARoot(t *testing.T) {
	actAsWindows(t, true)
	for start, root := range map[string]string{"C:/a": "C:/", "//nas/code/a": "//nas/code/", "/a": "/"} {
		if IsRoot(start) || !IsRoot(root) || Dir(start) != root || Dir(root) != root {
			t.Errorf("above %s come %s and %s, want the root %s twice", start, Dir(start), Dir(Dir(start)), root)
		}
	}
}

func TestRelIgnoresCaseOnWindows(t *testing.T) {
	actAsWindows(t, true)
	for _, test := range []struct{ p, dir, want string }{
		{"c:/WORK/App/Src/a.go", "C:/work/app", "Src/a.go"},
		{"C:/Users/ZOË", "c:/users/zoë", "."},
		{"C:/work", "C:/", "work"},
		{"//NAS/Code/app", "//nas/code/", "app"},
		{"C:/work/apple", "C:/work/app", ""},
		{"D:/work/app", "C:/work/app", ""},
		{"//nas/code2/app", "//nas/code/", ""},
	} {
		if got, inside := Rel(test.p, test.dir); inside != (test.want != "") || inside && got != test.want {
			t.Errorf("%s below %s: %q, %v; want %q", test.p, test.dir, got, inside, test.want)
		}
	}
}

func TestRealKeepsTheDrive(t *testing.T) {
	actAsWindows(t, true)
	links := Resolver{
		"C:/work": {target: "D:/big"}, "D:/big": {}, "D:/big/new": {missing: true},
		"C:/team": {target: "//nas/code/app"}, "//nas/code/app": {},
	}
	for p, want := range map[string]string{"C:/work/new/a": "D:/big/new/a", "C:/team": "//nas/code/app", "C:/team/../..": "//nas/code/"} {
		if got := links.Real(p); got != want {
			t.Errorf("%s leads to %s, want %s", p, got, want)
		}
	}
}
