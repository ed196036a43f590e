// Package api holds what every route of the HTTP API shares: authentication,
// limits, the reading of bodies, the shape of errors and the OpenAPI document.
package api

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// An Error is a refusal that the caller may read. Any other error that a handler
// returns is logged, and answered with a 500 that says nothing about it.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code" jsonschema:"Names the cause, and does not change with the wording."`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [Error]. Its code is in snake case.
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a request that is wrong in itself.
func Invalid(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, "invalid_request", format, args...)
}

type errorResponse struct {
	Error *Error `json:"error"`
}

// WriteError answers with an error in the API's one shape.
func WriteError(w http.ResponseWriter, err *Error) { refuse(w, err, errorResponse{err}) }

func refuse(w http.ResponseWriter, err *Error, body any) {
	switch err.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = write(w, err.Status, body) // strings always encode
}

// Write answers 200 with a JSON value. After an error nothing has been sent.
func Write(w http.ResponseWriter, value any) error { return write(w, http.StatusOK, value) }

func write(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // a caller that has left needs no answer
	return nil
}
