package web

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"golang.org/x/net/html"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestMain(m *testing.M) {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	os.Exit(registrytest.Main(m))
}

// catalogue is the site on a loopback server, over a real registry.
type catalogue struct {
	*registrytest.Fixture
	t      testing.TB
	site   *site
	router *echo.Echo
	url    string
}

func start(t testing.TB, adjust ...func(*Options)) *catalogue {
	return startOn(t, registrytest.New(t, registry.Config{}), adjust...)
}

func startOn(t testing.TB, fixture *registrytest.Fixture, adjust ...func(*Options)) *catalogue {
	t.Helper()
	e := api.New(api.Options{Registry: fixture.Registry})
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	options := Options{Registry: fixture.Registry, Gate: gate.New(fixture.Auth, gate.Options{}), PublicURL: must(url.Parse(server.URL))}
	for _, change := range adjust {
		change(&options)
	}
	s := must(newSite(options))
	s.mount(e)
	return &catalogue{Fixture: fixture, t: t, site: s, router: e, url: server.URL}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// visitor is a browser without scripts. It keeps cookies and follows redirects.
type visitor struct {
	*catalogue
	client *http.Client
	header http.Header
}

func (c *catalogue) visitor() *visitor {
	return &visitor{catalogue: c, client: &http.Client{Jar: must(cookiejar.New(nil))}, header: http.Header{"Accept": {"text/html"}}}
}

func (c *catalogue) signedIn(token string) *visitor {
	c.t.Helper()
	v := c.visitor()
	v.get("/signin").submit("Sign in", "token", token).shows("Sign out")
	return v
}

func (v *visitor) get(path string) *page { return v.send(http.MethodGet, path, nil) }

func (v *visitor) post(path string, form url.Values) *page {
	return v.send(http.MethodPost, path, form)
}

func (v *visitor) send(method, path string, form url.Values) *page {
	request := must(http.NewRequestWithContext(v.t.Context(), method, v.url+path, strings.NewReader(form.Encode())))
	request.Header = v.header.Clone()
	request.Header.Set("Content-Type", echo.MIMEApplicationForm)
	response := must(v.client.Do(request))
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	return &page{Response: response, visitor: v, body: body, root: must(html.Parse(strings.NewReader(body)))}
}

type page struct {
	*http.Response
	visitor *visitor
	body    string
	root    *html.Node
}

func (p *page) fail(format string, args ...any) {
	p.visitor.t.Helper()
	p.visitor.t.Fatalf("%s: "+format+"\n%s", slices.Concat([]any{p.Request.URL.RequestURI()}, args, []any{textOf(p.root)})...)
}

func (p *page) hasStatus(want int) *page {
	p.visitor.t.Helper()
	if p.StatusCode != want {
		p.fail("status %d, want %d", p.StatusCode, want)
	}
	return p
}

func (p *page) shows(texts ...string) *page {
	p.visitor.t.Helper()
	for _, text := range texts {
		if !strings.Contains(textOf(p.root), text) {
			p.fail("the page does not show %q", text)
		}
	}
	return p
}

// lacks looks at the whole source, attributes included.
func (p *page) lacks(texts ...string) *page {
	p.visitor.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.body, text) {
			p.fail("the page holds %q", text)
		}
	}
	return p
}

func (p *page) find(tag, label string) *html.Node {
	p.visitor.t.Helper()
	for _, node := range elements(p.root, tag) {
		if strings.HasPrefix(textOf(node), label) {
			return node
		}
	}
	p.fail("no <%s> starts with %q", tag, label)
	return nil
}

func (p *page) follow(label string) *page {
	p.visitor.t.Helper()
	return p.visitor.get(attribute(p.find("a", label), "href"))
}

// submit presses a button, after typing names and values into its form.
func (p *page) submit(label string, typed ...string) *page {
	p.visitor.t.Helper()
	button := p.find("button", label)
	form := button
	for form.Data != "form" {
		form = form.Parent
	}
	values := url.Values{}
	for _, field := range append(elements(form, "input"), button) {
		name := attribute(field, "name")
		switch {
		case name != "" && attribute(field, "type") != "checkbox":
			values.Set(name, attribute(field, "value"))
		case slices.Contains(field.Attr, html.Attribute{Key: "checked"}):
			values.Set(name, "on")
		}
	}
	for _, area := range elements(form, "textarea") {
		if area.FirstChild != nil {
			values.Set(attribute(area, "name"), area.FirstChild.Data)
		}
	}
	for pair := range slices.Chunk(typed, 2) {
		values.Set(pair[0], pair[1])
	}
	if attribute(form, "method") != "post" {
		return p.visitor.get(attribute(form, "action") + "?" + values.Encode())
	}
	return p.visitor.post(attribute(form, "action"), values)
}

// results returns the names of the agents in the list, in order.
func (p *page) results() (names []string) {
	for _, list := range elements(p.root, "ol") {
		if attribute(list, "class") == "results" {
			for _, heading := range elements(list, "h3") {
				names = append(names, textOf(heading))
			}
		}
	}
	return names
}

func (p *page) lists(names ...string) *page {
	p.visitor.t.Helper()
	if !slices.Equal(p.results(), names) {
		p.fail("lists %q, want %q", p.results(), names)
	}
	return p
}

func elements(root *html.Node, tag string) (found []*html.Node) {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && (node.Data == tag || tag == "*") {
			found = append(found, node)
		}
	}
	return found
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}
