package api

import (
	"context"
	"net/http"
	"reflect"
)

// Prefix starts the path of every call of the thread API.
const Prefix = "/api/v1/llm/"

// A Caller is whom a request acts for.
type Caller struct {
	Tenant string
	// User is the X-On-Behalf-Of header. Without it the tenant acts for itself,
	// and sees nothing that belongs to a user.
	User string
}

// A Route is one operation of the API, with what the OpenAPI document says of it.
type Route struct {
	// Path may have {wildcards}, as for http.ServeMux.
	Method, Path string
	Summary      string
	// Query names the query parameters.
	Query []string
	// Request and Response are the types of the JSON bodies. Request may be nil.
	// A field without omitempty or omitzero is documented as always present.
	Request, Response reflect.Type
	// Stream says that the response is server-sent events, each a Response.
	Stream bool
	// Refusal, if set, gives an error another shape than the API's own.
	Refusal func(*Error) any
	// Handle writes the response, or returns an error and writes nothing.
	Handle func(w http.ResponseWriter, r *http.Request, caller Caller) error
}

// Post returns the route POST /api/v1/llm/NAME, which takes and gives JSON.
func Post[Request, Response any](name, summary string, handle func(context.Context, Caller, *Request) (Response, error)) Route {
	return Route{
		Method: http.MethodPost, Path: Prefix + name, Summary: summary,
		Request: reflect.TypeFor[Request](), Response: reflect.TypeFor[Response](),
		Handle: func(w http.ResponseWriter, r *http.Request, caller Caller) error {
			var request Request
			if err := Read(w, r, &request); err != nil {
				return err
			}
			response, err := handle(r.Context(), caller, &request)
			if err != nil {
				return err
			}
			return Write(w, response)
		},
	}
}
