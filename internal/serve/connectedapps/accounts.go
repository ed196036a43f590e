package connectedapps

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/adapter/pipedream"
	"github.com/callflow/callflow/internal/serve/api"
)

const (
	healthy   = "ACCOUNT_HEALTH_HEALTHY"
	unhealthy = "ACCOUNT_HEALTH_UNHEALTHY"
	dead      = "ACCOUNT_HEALTH_DEAD"

	defaultLinkSeconds = 15 * 60
	maxLinkSeconds     = 4 * 60 * 60 // Pipedream's limit
)

func healthOf(account pipedream.Account) string {
	switch {
	case account.Dead:
		return dead
	case account.Healthy:
		return healthy
	default:
		return unhealthy
	}
}

// upstream words a failure of Pipedream for the API's caller.
func upstream(err error) error {
	if status, ok := errors.AsType[*pipedream.StatusError](err); ok && status.Status == http.StatusTooManyRequests {
		return api.Errorf(http.StatusTooManyRequests, "rate_limited", "%v", err)
	}
	return api.Errorf(http.StatusBadGateway, "connected_apps_failed", "%v", err)
}

type linkSettings struct {
	SuccessURL string `json:"successRedirectUrl,omitempty" jsonschema:"Where the user goes after connecting."`
	ErrorURL   string `json:"errorRedirectUrl,omitempty" jsonschema:"Where the user goes after a failure."`
	ExpiresIn  int    `json:"expiresInSeconds,omitempty" jsonschema:"From 1 to 14400; 900 by default."`
}

type createConnectLinkRequest struct {
	AppSlug string `json:"appSlug" jsonschema:"Pipedream's name for the app, such as google_calendar."`
	linkSettings
}

type connectLink struct {
	URL       string    `json:"connectLinkUrl" jsonschema:"Works once. Give it to this user only."`
	ExpiresAt time.Time `json:"expiresAt"`
	ServerID  string    `json:"serverId"`
}

func (p *Platform) createLink(ctx context.Context, caller Caller, request *createConnectLinkRequest) (connectLink, error) {
	if request.AppSlug == "" {
		return connectLink{}, cmp.Or[error](p.checkApps(caller), api.Invalid("appSlug is required"))
	}
	return p.link(ctx, caller, request.AppSlug, "", request.linkSettings)
}

func (p *Platform) link(ctx context.Context, caller Caller, slug, account string, settings linkSettings) (connectLink, error) {
	app, err := p.findApp(caller, slug)
	err = cmp.Or(err, settings.check())
	if err != nil {
		return connectLink{}, err
	}
	link, err := p.pipedream.CreateLink(ctx, pipedream.LinkRequest{
		User: externalUser(caller), App: slug, Account: account,
		SuccessURL: settings.SuccessURL, ErrorURL: settings.ErrorURL, ExpiresIn: cmp.Or(settings.ExpiresIn, defaultLinkSeconds),
	})
	if err != nil {
		return connectLink{}, upstream(err)
	}
	return connectLink{URL: link.URL, ExpiresAt: link.ExpiresAt, ServerID: app.id}, nil
}

func (s linkSettings) check() error {
	if s.ExpiresIn < 0 || s.ExpiresIn > maxLinkSeconds {
		return api.Invalid("expiresInSeconds must be from 1 to %d", maxLinkSeconds)
	}
	return cmp.Or(checkRedirect("successRedirectUrl", s.SuccessURL), checkRedirect("errorRedirectUrl", s.ErrorURL))
}

// checkRedirect accepts a phone app's own scheme too, but none that runs code.
func checkRedirect(field, address string) error {
	target, err := url.Parse(address)
	if address != "" && (err != nil || target.Host == "" || slices.Contains([]string{"", "javascript", "vbscript", "data", "file"}, target.Scheme)) {
		return api.Invalid("%s must be an absolute URL, such as https://app.example.com/connected", field)
	}
	return nil
}

type listConnectedAccountsRequest struct {
	AppSlug string `json:"appSlug,omitempty" jsonschema:"Lists this app's accounts only."`
}

type listConnectedAccountsResponse struct {
	Accounts []connectedAccount `json:"accounts"`
}

type connectedAccount struct {
	AccountID string    `json:"accountId"`
	Name      string    `json:"name,omitempty"`
	AppSlug   string    `json:"appSlug"`
	AppName   string    `json:"appName"`
	ServerID  string    `json:"serverId"`
	Health    string    `json:"health" jsonschema:"ACCOUNT_HEALTH_HEALTHY, ACCOUNT_HEALTH_UNHEALTHY or ACCOUNT_HEALTH_DEAD."`
	Error     string    `json:"error,omitempty" jsonschema:"Why the account is not healthy."`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
}

func (p *Platform) accounts(ctx context.Context, caller Caller, slug string) ([]pipedream.Account, error) {
	if err := p.checkApps(caller); err != nil {
		return nil, err
	}
	if slug != "" && !appSlug.MatchString(slug) {
		return nil, api.Invalid("appSlug must look like google_calendar")
	}
	accounts, err := p.pipedream.Accounts(ctx, externalUser(caller), slug)
	if err != nil {
		return nil, upstream(err)
	}
	return accounts, nil
}

func (p *Platform) listAccounts(ctx context.Context, caller Caller, request *listConnectedAccountsRequest) (listConnectedAccountsResponse, error) {
	accounts, err := p.accounts(ctx, caller, request.AppSlug)
	listed := make([]connectedAccount, len(accounts))
	for i, a := range accounts {
		listed[i] = connectedAccount{
			AccountID: a.ID, Name: a.Name, AppSlug: a.App.Slug, AppName: a.App.Name, ServerID: appPrefix + a.App.Slug,
			Health: healthOf(a), Error: a.Error, CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt,
		}
	}
	return listConnectedAccountsResponse{listed}, err
}

// ownAccount looks among the caller's accounts, so that another's looks like none.
func (p *Platform) ownAccount(ctx context.Context, caller Caller, id string) (pipedream.Account, error) {
	if id == "" {
		return pipedream.Account{}, cmp.Or[error](p.checkApps(caller), api.Invalid("accountId is required"))
	}
	accounts, err := p.accounts(ctx, caller, "")
	for _, account := range accounts {
		if account.ID == id {
			return account, nil
		}
	}
	return pipedream.Account{}, cmp.Or[error](err, api.Errorf(http.StatusNotFound, "account_not_found", "there is no connected account %.100q", id))
}

type reconnectAccountRequest struct {
	AccountID string `json:"accountId"`
	linkSettings
}

func (p *Platform) reconnect(ctx context.Context, caller Caller, request *reconnectAccountRequest) (connectLink, error) {
	account, err := p.ownAccount(ctx, caller, request.AccountID)
	if err != nil {
		return connectLink{}, err
	}
	return p.link(ctx, caller, account.App.Slug, account.ID, request.linkSettings)
}

type disconnectAccountRequest struct {
	AccountID string `json:"accountId"`
}

type disconnectAccountResponse struct{}

func (p *Platform) disconnect(ctx context.Context, caller Caller, request *disconnectAccountRequest) (done disconnectAccountResponse, _ error) {
	account, err := p.ownAccount(ctx, caller, request.AccountID)
	if err != nil {
		return done, err
	}
	if err := p.pipedream.Delete(ctx, account); err != nil {
		return done, upstream(err)
	}
	return done, nil
}
