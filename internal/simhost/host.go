package simhost

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/card"
)

const maxRecordedRequests = 1000

// Host is one simulated web server. Paths that were not set answer 404.
type Host struct {
	mu       sync.Mutex
	handlers map[string]http.Handler
	header   http.Header
	modified int64
	requests []*Request
}

// Request is one request that a Host received. Status is 0 until it is answered.
type Request struct {
	Method, Path string
	Header       http.Header
	Status       int
}

// SetCard serves a card at the newer well-known path.
func (h *Host) SetCard(body []byte) { h.SetFile(card.WellKnownPath, body) }

// SetFile serves a body at a path, as File does.
func (h *Host) SetFile(path string, body []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// Last-Modified counts whole seconds, and two changes within one must not look like none.
	h.modified = max(time.Now().Unix(), h.modified+1)
	h.handlers[path] = File(body, time.Unix(h.modified, 0))
}

// Handle serves exactly that path with a handler.
func (h *Host) Handle(path string, handler http.Handler) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.handlers[path] = handler
}

// Remove makes a path answer 404.
func (h *Host) Remove(path string) { h.Handle(path, nil) }

// SetHeader adds a header to every response; an empty value removes it.
func (h *Host) SetHeader(name, value string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if value == "" {
		h.header.Del(name)
	} else {
		h.header.Set(name, value)
	}
}

// Requests returns the last 1,000 requests, oldest first.
func (h *Host) Requests() []Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	requests := make([]Request, len(h.requests))
	for i, request := range h.requests {
		requests[i] = *request
	}
	return requests
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	record := &Request{Method: r.Method, Path: r.URL.Path, Header: r.Header.Clone()}
	h.mu.Lock()
	if len(h.requests) == maxRecordedRequests {
		h.requests = slices.Delete(h.requests, 0, 1)
	}
	h.requests = append(h.requests, record)
	handler := h.handlers[r.URL.Path]
	maps.Copy(w.Header(), h.header.Clone())
	h.mu.Unlock()

	if handler == nil {
		handler = http.NotFoundHandler()
	}
	recorder := &statusRecorder{ResponseWriter: w, host: h, record: record}
	handler.ServeHTTP(recorder, r)
	recorder.note(http.StatusOK)
}

// statusRecorder notes the status before it is sent, so a client that has its answer finds it recorded.
type statusRecorder struct {
	http.ResponseWriter
	host   *Host
	record *Request
}

func (s *statusRecorder) note(status int) {
	s.host.mu.Lock()
	defer s.host.mu.Unlock()
	if s.record.Status == 0 {
		s.record.Status = status
	}
}

func (s *statusRecorder) WriteHeader(status int) {
	s.note(status)
	s.ResponseWriter.WriteHeader(status)
}

func (s *statusRecorder) Write(data []byte) (int, error) {
	s.note(http.StatusOK)
	return s.ResponseWriter.Write(data)
}

func (s *statusRecorder) Flush() {
	s.note(http.StatusOK)
	_ = http.NewResponseController(s.ResponseWriter).Flush()
}

func (s *statusRecorder) Unwrap() http.ResponseWriter { return s.ResponseWriter }

// File serves a body with an ETag and Last-Modified, and answers 304 when they match.
// The content type is JSON unless a header says otherwise.
func File(body []byte, modified time.Time) http.Handler {
	sum := sha256.Sum256(body)
	etag := fmt.Sprintf(`"%x"`, sum[:8])
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", etag)
		if w.Header().Get("Content-Type") == "" {
			w.Header().Set("Content-Type", "application/json")
		}
		http.ServeContent(w, r, "", modified, bytes.NewReader(body))
	})
}
