package web

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/wording"
	"github.com/agentdex-project/agentdex/registry"
)

//go:embed templates
var templateFiles embed.FS

// templates holds each page by name, together with the layout and the shared parts.
type templates map[string]*template.Template

var functions = template.FuncMap{
	"ago":            ago,
	"authentication": wording.Authentication,
	"behind":         func() string { return wording.Behind },
	"blockRevision":  registry.BlockRevision,
	"changeWaits":    func() string { return wording.ChangeWaits },
	"filterURL":      filterURL,
	"flow":           wording.Flow,
	"join":           strings.Join,
	"moreSkipped":    wording.MoreSkipped,
	"needs":          wording.Requirements,
	"number":         wording.Number,
	"plural":         wording.Count,
	"rejectedBefore": func() string { return wording.RejectedBefore },
	"scheme":         wording.Scheme,
	"sentence":       wording.Sentence,
	"short":          shortHash,
	"sideBySide":     sideBySide,
	"stamp":          stamp,
	"status":         wording.Status,
	"tagURL":         tagURL,
	"webURL":         webURL,
}

func loadTemplates(assets assets) templates {
	asset := template.FuncMap{"asset": func(name string) string { return assets[name].path }}
	shared := template.Must(template.New("layout.html").Funcs(functions).Funcs(asset).ParseFS(templateFiles, "templates/shared/*.html"))
	files, _ := fs.Glob(templateFiles, "templates/*.html") // it fails only for a malformed pattern
	pages := templates{}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".html")
		page := template.Must(shared.Clone())
		pages[name] = template.Must(page.ParseFS(templateFiles, file))
	}
	return pages
}

const siteDescription = "A curated registry of A2A agents: find one by what it does, see how to call it, and check who signed its card."

// frame is what the layout shows around every page.
type frame struct {
	Title, Description string
	// Canonical is the path of a page that has several addresses.
	Canonical string
	// Section is the entry of the navigation that the page belongs to.
	Section string
	// Indexed is set on the pages that search engines should list.
	Indexed bool
	// HasSearch is set on the pages with a search box of their own.
	HasSearch bool
	// Problem is why the form on the page was refused, and Notice what the last one did.
	Problem *fault.Error
	Notice  notice

	Address, SignInURL, FormToken string
	Caller                        auth.Caller
}

// IsCurator reports whether the caller may open the curators' pages.
func (f *frame) IsCurator() bool { return f.Caller.Role >= auth.Curator }

func (f *frame) framed() *frame { return f }

// view is the data of one page.
type view interface{ framed() *frame }

func (s *site) show(r *request, name string, data view) error {
	return s.render(r, http.StatusOK, name, data)
}

func (s *site) render(r *request, status int, name string, data view) error {
	f := data.framed()
	f.Description = cmp.Or(card.Cut(card.Plain(f.Description), 200), siteDescription)
	f.Address = s.origin + cmp.Or(f.Canonical, r.here())
	if name != "signin" {
		f.SignInURL = withParameter("/signin", "next", r.here())
	}
	if f.Problem == nil {
		f.Notice = s.takeNotice(r)
	}
	f.Caller = r.caller
	f.FormToken = r.formToken()
	f.Indexed = f.Indexed && !s.Registry.IsPrivate()

	buffer := httpmsg.Buffer()
	defer httpmsg.Recycle(buffer)
	if err := s.templates[name].Execute(buffer, data); err != nil {
		return fmt.Errorf("rendering the page %s: %w", name, err)
	}
	r.Response().Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
	return r.Blob(status, echo.MIMETextHTMLCharsetUTF8, buffer.Bytes())
}

// here is the address to come back to: the page itself, or for a form, the page that it names.
func (r *request) here() string {
	if req := r.Request(); req.Method == http.MethodPost {
		return localPath(req.PostForm.Get("next"), "/")
	}
	return localPath(r.Request().URL.RequestURI(), "/")
}
