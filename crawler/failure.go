package crawler

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

// Failure is why a fetch gave no document.
type Failure struct {
	card.Finding
	// Status and Header are those of the answer, if one came. Status is 410 when the card is declared gone.
	Status int
	Header http.Header
	// Connect is set when no HTTP answer came.
	Connect bool
}

func (f *Failure) Error() string { return f.Message + " " + f.Remedy }

const (
	codeNotFound         = "not-found"
	codeGone             = "gone"
	codeHTMLPage         = "html-page"
	codeNotJSON          = "not-json"
	codeNotACard         = "not-a-card"
	codeUnexpectedStatus = "unexpected-status"
	codeBotChallenge     = "bot-challenge"
)

func answerFailure(response *egress.Response, code, message, remedy string) *Failure {
	return &Failure{
		Finding: card.Finding{Level: card.LevelError, Code: code, Message: response.Route() + ": " + message, Remedy: remedy},
		Status:  response.Status,
		Header:  response.Header,
	}
}

func statusFailure(response *egress.Response, authenticated bool) *Failure {
	if IsBotChallenge(response) {
		return challengeFailure(response)
	}
	fail := func(code, remedy string) *Failure {
		status := strings.TrimSpace(fmt.Sprintf("%d %s", response.Status, http.StatusText(response.Status)))
		return answerFailure(response, code, "the server answered "+status+".", remedy)
	}
	switch status := response.Status; {
	case status == http.StatusNotFound:
		return fail(codeNotFound, "Publish the document at this URL, or give the URL where it is.")
	case status == http.StatusGone:
		return fail(codeGone, "The publisher has withdrawn the document. Serve it again to bring it back.")
	case authenticated && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		return fail("credentials-refused", "Check the fetch credentials. They are not sent on after a redirect to another origin.")
	case status == http.StatusUnauthorized:
		return fail("authentication-required", "Serve the document without authentication, or register it with fetch credentials.")
	case status == http.StatusForbidden:
		return fail("forbidden", "Let this registry's User-Agent and address through the firewall, or register with fetch credentials.")
	case status == http.StatusTooManyRequests:
		return fail("rate-limited", "Try again later, or exempt this path from the server's rate limit.")
	case status >= http.StatusInternalServerError:
		return fail("server-error", "Check the server's log, then try again.")
	default:
		return fail(codeUnexpectedStatus, "Answer a plain GET with status 200 and the document.")
	}
}

// parseFailure explains a 200 whose body is no card.
func parseFailure(response *egress.Response, refusal *card.Refusal) *Failure {
	if IsBotChallenge(response) {
		return challengeFailure(response)
	}
	failure := answerFailure(response, refusal.Code, refusal.Message, refusal.Remedy)
	failure.Pointer = refusal.Pointer
	return failure
}

func isHTML(body []byte) bool {
	return strings.HasPrefix(http.DetectContentType(body), "text/html")
}

func challengeFailure(response *egress.Response) *Failure {
	return answerFailure(response, codeBotChallenge,
		fmt.Sprintf("a firewall answered with a bot challenge (HTTP %d), which only a browser can pass.", response.Status),
		"Exempt this path from bot protection: the programs that read it are not browsers.")
}

var (
	challengeHeaders = []string{"Cf-Mitigated", "X-Amzn-Waf-Action", "X-Vercel-Mitigated"}
	challengeMarks   = []string{"_cf_chl_opt", "captcha-delivery.com", "_Incapsula_Resource?CWUDNSAI", "px-captcha", "/.well-known/sgcaptcha"}
)

// IsBotChallenge reports whether an answer came from a firewall that tests for a browser.
func IsBotChallenge(response *egress.Response) bool {
	if slices.ContainsFunc(challengeHeaders, func(name string) bool { return response.Header.Get(name) != "" }) {
		return true
	}
	return isHTML(response.Body) && slices.ContainsFunc(challengeMarks, func(mark string) bool { return bytes.Contains(response.Body, []byte(mark)) })
}

// isNoCard reports whether the server answered for this path alone, so that the other may do better.
// 401 and 403 count: object stores and gateways give them for any path that they do not know.
func (f *Failure) isNoCard() bool {
	if f.Status == 0 {
		// What a catch-all route can do to a path that it does not know.
		return f.Code == "body-too-large" || f.Code == "redirect-loop"
	}
	return f.Status != http.StatusTooManyRequests && f.Status < http.StatusInternalServerError && f.Code != codeBotChallenge
}

// weight ranks how much a failure tells a publisher.
func (f *Failure) weight() int {
	switch {
	case f.Code == codeNotFound:
		return 0
	case f.Code == codeHTMLPage:
		return 1
	case f.Status == http.StatusOK:
		return 3
	default:
		return 2
	}
}

// moreTelling picks one of the failures at the two well-known paths, and mentions the other.
func moreTelling(own, other *Failure) *Failure {
	// Only the agent's own path can declare it gone, and then nothing outweighs that.
	if own.Code != codeGone && other.Code != codeGone && other.weight() > own.weight() {
		return other.mentioning(own)
	}
	return own.mentioning(other)
}

func (f *Failure) mentioning(other *Failure) *Failure {
	f.Message += " Also tried " + other.Message
	return f
}
