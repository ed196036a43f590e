package pipedream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	pageSize = 100
	maxPages = 20
	// linkScope keeps whoever holds a link from running actions past the approval policy.
	linkScope = "connect:accounts:read connect:accounts:write"
)

// A LinkRequest asks for a page on which a user connects an app.
type LinkRequest struct {
	User       string `json:"external_user_id"`
	SuccessURL string `json:"success_redirect_uri,omitempty"`
	ErrorURL   string `json:"error_redirect_uri,omitempty"`
	ExpiresIn  int    `json:"expires_in,omitempty"` // seconds
	App        string `json:"-"`
	// Account, if set, gets the new credentials, and no account is added.
	Account string `json:"-"`
}

// A Link works once, and until it expires.
type Link struct {
	URL       string    `json:"connect_link_url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// CreateLink makes a Connect link.
func (c *Client) CreateLink(ctx context.Context, request LinkRequest) (Link, error) {
	body := struct {
		LinkRequest
		Scope string `json:"scope"`
	}{request, linkScope}
	var link Link
	if err := c.call(ctx, http.MethodPost, "tokens", nil, body, &link); err != nil {
		return Link{}, err
	}
	page, err := url.Parse(link.URL)
	if err != nil || page.Host == "" {
		return Link{}, errors.New("the reply from Pipedream has no Connect link")
	}
	query := page.Query()
	query.Set("app", request.App)
	if request.Account != "" {
		query.Set("accountId", request.Account)
	}
	page.RawQuery = query.Encode()
	link.URL = page.String()
	return link, nil
}

// An Account is a user's connection to an app. Its credentials are never read.
type Account struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	User    string `json:"external_id"`
	Healthy bool   `json:"healthy"`
	Dead    bool   `json:"dead"`
	Error   string `json:"error"`
	App     struct {
		Slug string `json:"name_slug"`
		Name string `json:"name"`
	} `json:"app"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Accounts lists a user's accounts: those of one app, or all if app is empty.
func (c *Client) Accounts(ctx context.Context, user, app string) ([]Account, error) {
	if user == "" { // Pipedream would list the whole project's
		return nil, errors.New("accounts belong to a user, and none was named")
	}
	query := url.Values{"external_user_id": {user}, "limit": {strconv.Itoa(pageSize)}}
	if app != "" {
		query.Set("app", app)
	}
	var accounts []Account
	seen := 0
	for range maxPages {
		var page struct {
			Data []Account `json:"data"`
			Info struct {
				Total int    `json:"total_count"`
				End   string `json:"end_cursor"`
			} `json:"page_info"`
		}
		if err := c.call(ctx, http.MethodGet, "accounts", query, nil, &page); err != nil {
			return nil, err
		}
		for _, account := range page.Data {
			if account.User == "" || account.User == user {
				accounts = append(accounts, account)
			}
		}
		seen += len(page.Data)
		if len(page.Data) == 0 || page.Info.End == "" || page.Info.Total > 0 && seen >= page.Info.Total {
			return accounts, nil
		}
		query.Set("after", page.Info.End)
	}
	return nil, fmt.Errorf("the list of accounts has more than %d pages", maxPages)
}

// Delete removes an account that [Client.Accounts] gave, with its credentials.
func (c *Client) Delete(ctx context.Context, account Account) error {
	return c.call(ctx, http.MethodDelete, "accounts/"+url.PathEscape(account.ID), nil, nil, nil)
}
