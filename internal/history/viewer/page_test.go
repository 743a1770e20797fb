package viewer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

const (
	rows        = "all('.row').length"
	overflows   = "document.documentElement.scrollWidth > document.documentElement.clientWidth"
	matchInView = "((box) => box.top >= 60 && box.bottom <= innerHeight)(one('.target mark').getBoundingClientRect())"
)

func TestPage(t *testing.T) {
	browser := startChromium(t)
	everyday := serve(t, everydaySessions()...)
	for name, test := range map[string]func(tab){
		"search": testSearch, "filters": testFilters, "paging": testPaging, "conversation": testConversation,
		"stale search": testStaleSearch, "keyboard": testKeyboard, "themes": testThemes,
	} {
		t.Run(name, func(t *testing.T) { test(openTab(browser, t, everyday)) })
	}
	t.Run("getting in", func(t *testing.T) { testGettingIn(openTab(browser, t, serve(t, webhookSession()), "401", "404")) })
	t.Run("long session", func(t *testing.T) { testLongSession(openTab(browser, t, serve(t, longSession(2000)))) })
	t.Run("hostile text", func(t *testing.T) { testHostileText(openTab(browser, t, serve(t, webhookSession(), hostileSession()))) })
	t.Run("new messages", func(t *testing.T) { testNewMessages(openTab(browser, t, serve(t))) })
}

func testGettingIn(b tab) {
	b.visit(b.site.origin)
	b.expect("texts('.notice code')", "gustlock history serve")
	b.enter("q=dashboard")
	b.expect("location.search + document.cookie", "?q=dashboard")
	b.visit(b.site.origin + "/?token=stale&q=dashboard")
	b.expect("texts('.row mark')", "dashboard")
	b.visit(b.site.origin + "/?session=zzz")
	b.expect("texts('.notice p').includes('zzz')", true)
}

func testSearch(b tab) {
	b.enter("")
	b.press("/IDEMPOT")
	b.expect("texts('.row mark')", "idempot|idempot")
	b.press("ent")
	b.expect("texts('.row mark') + location.search", "idempotent?q=IDEMPOTent")

	call(b, input.ImeSetComposition, input.ImeSetCompositionParams{Text: "れん", SelectionStart: 2, SelectionEnd: 2})
	b.evaluate("setTimeout(() => (window.afterPause = location.search), 100)") // Timers fire in order, so any search comes first.
	b.expect("[one('#q').value, window.afterPause]", "IDEMPOTentれん,?q=IDEMPOTent")
	call(b, input.InsertText, input.InsertTextParams{Text: "連"})
	b.expect("texts('.notice h1') + new URLSearchParams(location.search).get('q')", "Nothing foundIDEMPOTent連")

	b.evaluate("history.back()") // The whole query was one step.
	b.expect(rows+" + one('#q').value", 50)
	b.evaluate("history.forward()")
	b.expect("one('#q').value", "IDEMPOTent連")
}

func testStaleSearch(b tab) {
	b.enter("")
	b.evaluate(`((real) => (window.fetch = (url, options) => {
		if (!url.includes('q=d&')) return real(url, options);
		window.held = options.signal;
		return new Promise((_, reject) => (held.onabort = () => reject(held.reason)));
	}))(fetch)`)
	b.press("/d")
	b.do(chromedp.WaitReady(chromedp.CSS("#view[aria-busy=true]")))
	b.press("ashboard")
	b.expect("[held.aborted, texts('.row mark')]", "true,dashboard")
}

func testFilters(b tab) {
	b.enter("q=retry")
	b.choose("project", "/made-up/payments-api")
	b.expect("texts('.row .speaker')", "Copilot|explore|You")
	b.choose("speaker", "subagent")
	b.expect("texts('.row .speaker')", "explore")
	b.do(chromedp.Reload())
	b.expect("[one('#q').value, one('#project').value, one('#speaker').value, "+rows+"]", "retry,/made-up/payments-api,subagent,1")
	b.click("#clear")
	b.expect("location.search", "?q=retry")

	b.click("#home")
	b.expect("[all('.day').length, all('.day.idle').length]", "60,17")
	b.click("#metric-credits")
	b.expect("one('#day-2026-05-20').ariaLabel.endsWith(': 42.5 AI credits')", true)
	b.click("#day-2026-05-19")
	b.expect("[texts('.title'), one('#since').value]", "Move the nightly backup to the new bucket,2026-05-19")
	b.press(kb.ArrowLeft + kb.Enter)
	b.expect("[one('#until').value, focused.id]", "2026-05-18,day-2026-05-18")
	b.choose("until", "2026-05-20")
	b.expect(rows, 3)
	b.click("#earlier-days")
	b.expect("one('button.day').id", "day-2026-03-06")
}

func testPaging(b tab) {
	b.enter("")
	b.click("#older")
	b.expect(rows, 4)
	b.do(chromedp.Reload())
	b.expect("["+rows+", texts('.pager a')]", "4,← Newest")
	b.click("#newest")
	b.expect(rows, 50)

	b.enter("q=done")
	last := b.evaluate("all('.row').at(-1).id")
	b.click("#older")
	b.expect(fmt.Sprintf("one('.row').id < %q", last), true)
}

func testConversation(b tab) {
	b.enter("")
	b.click(".row")
	b.expect("texts('.message .speaker')", "You|Copilot|You|Copilot")
	b.expect("texts('.thread summary > *')", "Subagent explore|3 messages|System|1 message")
	b.expect("one('.human .body').innerText.includes('restarts.\\nAdd')", true)
	b.expect("texts('.body strong, figcaption bdi, th')", "all|go|Response|Outcome|Longest wait")
	b.expect("texts('.session dd')", "8|184K|6,200|42.5|1")
	b.click("#files summary")
	b.click("#commands summary")
	b.expect("texts('.session li')", "webhook/retry.go|go test ./webhook/...")
	b.evaluate("navigator.clipboard.writeText = async (text) => (window.copied = text)") // The real one is the user's.
	b.click(".resume button")
	b.expect("[window.copied, focused.textContent]", "copilot --resume="+logtest.ID("webhook")+",Copied")
	b.click(".thread summary")
	b.expect("texts('.thread .speaker')", "Copilot|explore|explore")

	b.enter("q=dispatcher")
	b.click(".row")
	b.expect("[texts('.thread[open] .target mark'), all('.thread[open]').length]", "dispatcher,1")
}

func testLongSession(b tab) {
	const extent = "[one('.body').textContent, all('.body').at(-1).textContent, all('.body').length]"
	b.enter("q=1000")
	b.click(".row")
	b.expect(extent, "step 0980,step 1099,120")
	b.do(chromedp.Reload())
	b.expect("[texts('.target mark'), "+matchInView+"]", "1000,true")
	b.click("#earlier")
	b.expect(extent, "step 0880,step 1099,220")
	b.click("#later")
	b.expect(extent, "step 0880,step 1199,320")
	b.click("#end")
	b.expect("[texts('.target .body'), texts('.more')]", "step 1999,Earlier messages")
}

func testKeyboard(b tab) {
	b.enter("")
	b.press("jjk")
	b.expect("[focused.id, getComputedStyle(focused).outlineStyle]", "row-"+logtest.ID("webhook")+",solid")
	b.press("/idempot" + kb.Enter)
	b.expect("focused === one('.row') && texts('.row mark')", "idempot|idempot")
	b.press(kb.ArrowDown + kb.Enter)
	b.expect("focused.matches('.target.human')", true)
	b.press("j" + kb.Enter + "j")
	b.expect("focused.querySelector('.body').textContent", "Find where webhooks are sent.")
	b.press(kb.Escape)
	b.expect("focused === all('.row')[1]", true)
	b.press(kb.Escape)
	b.expect("[focused.id, location.search, "+rows+"]", "q,,50")
	b.expect("all('input, select, button').filter((e) => !(e.ariaLabel || e.labels.length || e.textContent)).length", 0)
}

func testThemes(b tab) {
	const isDark = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128"
	b.enter("")
	b.expect(isDark, false)
	b.prefer("dark")
	b.expect(isDark, true)
	b.click("#theme")
	b.expect(isDark, false)
	b.do(chromedp.Reload())
	b.expect("["+isDark+", one('#theme').ariaPressed]", "false,false")
	b.click("#theme")
	b.expect("["+isDark+", localStorage.theme]", "true,")
}

const hostileMarkup = `<script>window.ran = 1</script><img src="/absent" onerror="window.ran = 1">`

func hostileSession() *logtest.Log {
	wide := strings.Repeat("w", 300)
	return start("hostile", "<img src=x>"+wide, may(21)).
		Prompt(hostileMarkup+" \u202egnp.exe").
		Subagent(hostileMarkup+wide, "go").
		Tool("bash", logtest.Data{"command": "echo " + wide}, true).
		Reply("[run](javascript:window.ran=1) ![picture](https://example.com/a.png) " + wide + "\n\n```" + wide + "\n" + wide + "\n```\n\n|a|b|\n|-|-|\n|" + wide + "|c|").
		Reply(strings.Repeat("A line of a long log.\n\n", 2000) + "needle")
}

func testHostileText(b tab) {
	const isInert = "!window.ran && !one('main :is(script, img, [onerror], [href^=javascript])') && !(" + overflows + ")"
	b.do(chromedp.EmulateViewport(375, 700))
	b.enter("")
	b.expect("one('.title').textContent", hostileMarkup+" ‹U+202E›gnp.exe")
	b.expect(isInert, true)
	b.press("/onerror")
	b.expect("location.search + texts('.snippet')", "?q=onerror"+hostileMarkup+" ‹U+202E›gnp.exe")
	b.expect(isInert, true)
	b.click(".row")
	b.click("#commands summary")
	b.expect("texts('.human .body')", hostileMarkup+" ‹U+202E›gnp.exe")
	b.expect("all('.body a').map((a) => [a.textContent, a.href, a.rel])", "Image: picture,https://example.com/a.png,noopener noreferrer")
	b.expect("texts('.body').includes('run (javascript:window.ran=1)')", true)
	b.expect(isInert, true)

	b.expect("one('.folded').offsetHeight < 500", true)
	b.click(".unfold")
	b.click(".rest button")
	b.expect("[texts('.body').endsWith('needle'), all('.rest, .folded').length]", "true,0")
	b.enter("q=needle")
	b.click(".row")
	b.expect(matchInView, true)
}

func testNewMessages(b tab) {
	b.enter("")
	b.expect("texts('.notice h1')", "No sessions yet")
	log := start("live", "infra", may(1)).Prompt("first").Save(b.t, b.site.home)
	b.click(".row")
	b.expect("texts('.body')", "first")
	log.Reply("second").Save(b.t, b.site.home)
	b.expect("[texts('.body'), one('dd').textContent]", "first|second,2")
}
