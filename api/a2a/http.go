package a2a

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/labstack/echo/v4"
	"google.golang.org/genproto/googleapis/rpc/code"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// accept returns a request that holds its caller, and its body, which it leaves to be read again.
func (a *Agent) accept(c echo.Context) (*http.Request, []byte, *fault.Error) {
	c.Response().Before(func() { httpmsg.NoStore(c.Response().Header()) })
	r := c.Request()
	body, err := httpmsg.ReadQuery(c)
	ctx, refusal := a.enter(r.Context(), r.RemoteAddr, r.Header)
	if refusal == nil && err != nil {
		refusal = gate.Explain(ctx, err)
	}
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return r, body, refusal
}

// jsonRPC tells the versions apart by the method, which has a slash only in 0.3. Many clients send no A2A-Version.
func (a *Agent) jsonRPC() echo.HandlerFunc {
	current := a2asrv.NewJSONRPCHandler(a.skill)
	older := a2av0.NewJSONRPCHandler(a.skill)
	return func(c echo.Context) error {
		r, body, refusal := a.accept(c)
		var call struct {
			ID     json.RawMessage `json:"id"`
			Method string          `json:"method"`
		}
		_ = json.Unmarshal(body, &call) // the SDK reports what is no call
		switch {
		case refusal != nil:
			return gate.RefuseJSONRPC(c, call.ID, refusal)
		case strings.Contains(call.Method, "/"):
			older.ServeHTTP(c.Response(), r)
		default:
			current.ServeHTTP(c.Response(), r)
		}
		return nil
	}
}

// rest tells the versions apart by the path, which starts with /v1 only in 0.3.
func (a *Agent) rest() echo.HandlerFunc {
	routes := http.NewServeMux()
	routes.Handle(basePath+"/", http.StripPrefix(basePath, a2asrv.NewRESTHandler(a.skill)))
	routes.Handle(basePath+a2av0.RESTPathPrefix+"/", http.StripPrefix(basePath, a2av0.NewRESTHandler(a.skill)))
	return func(c echo.Context) error {
		r, _, refusal := a.accept(c)
		if refusal != nil {
			status := gate.Status(c.Response().Header(), refusal)
			return c.JSON(status, echo.Map{"error": echo.Map{"code": status, "status": code.Code(codeOf(refusal)).String(), "message": refusal.Message}})
		}
		routes.ServeHTTP(c.Response(), r)
		return nil
	}
}
