package api

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

var (
	anyOrigin      = []string{"*"}
	exposedHeaders = []string{"ETag, Retry-After, X-Request-Id"}
)

// allowAnyOrigin is safe because the API reads no cookie: a page can send only a token that it holds.
func allowAnyOrigin(request *http.Request, header http.Header) {
	header["Access-Control-Allow-Origin"] = anyOrigin
	// Only browsers need this. It takes no Vary, as a cache revalidates each use and takes the headers of the 304.
	if request.Header["Origin"] != nil {
		header["Access-Control-Expose-Headers"] = exposedHeaders
	}
}

func preflight(c echo.Context) error {
	header := c.Response().Header()
	allowAnyOrigin(c.Request(), header)
	header.Set("Access-Control-Allow-Methods", "GET, HEAD")
	header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-None-Match, X-Request-Id")
	header.Set("Access-Control-Max-Age", "86400")
	return c.NoContent(http.StatusNoContent)
}
