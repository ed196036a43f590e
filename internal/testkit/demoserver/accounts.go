package demoserver

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/mark3labs/mcp-go/server"
)

const (
	maxMisses = 3
	// declinedCard lets a caller try a refusal. Any other card pays.
	declinedCard = "4000000000000002"
)

var cardNumber = regexp.MustCompile(`^[0-9]{16}$`)

type account struct {
	zip    string
	pin    string
	cents  int64 // owed
	misses int
	// One caller's proof must not let another pay, so it belongs to the session.
	verifiedIn map[string]bool
}

func openingAccounts() map[string]*account {
	return map[string]*account{
		"1001": {zip: "05467", pin: "0427", cents: 25000, verifiedIn: map[string]bool{}},
		"1002": {zip: "94107", pin: "8163", cents: 8050, verifiedIn: map[string]bool{}},
	}
}

type identityClaim struct {
	AccountID string `json:"account_id" jsonschema:"Account number, such as 1001"`
	ZIP       string `json:"zip,omitempty" jsonschema:"Five-digit ZIP code of the billing address"`
	PIN       string `json:"pin,omitempty" jsonschema:"Four-digit PIN, in place of the ZIP code"`
}

// fits reports whether the claim offers some proof, and all of it is right.
func (c identityClaim) fits(a *account) bool {
	if c.PIN == "" {
		return spoken(c.ZIP) == a.zip
	}
	return c.PIN == a.pin && (c.ZIP == "" || spoken(c.ZIP) == a.zip)
}

type identity struct {
	Verified     bool     `json:"verified"`
	Balance      *float64 `json:"balance,omitempty" jsonschema:"Dollars owed; only if verified"`
	AttemptsLeft int      `json:"attempts_left"`
}

type paymentRequest struct {
	AccountID string  `json:"account_id" jsonschema:"A verified account number"`
	Amount    float64 `json:"amount" jsonschema:"In dollars, at most the balance"`
	Card      string  `json:"card_number,omitempty" jsonschema:"Sixteen digits; without it, the card on file is charged"`
}

type payment struct {
	Confirmation string  `json:"confirmation"`
	Amount       float64 `json:"amount"`
	Balance      float64 `json:"balance" jsonschema:"Dollars still owed"`
}

func (s *shop) verifyIdentity(ctx context.Context, in identityClaim) (identity, error) {
	a, err := s.account(in.AccountID)
	if err != nil {
		return identity{}, err
	}
	if !in.fits(a) {
		a.misses++
		delete(a.verifiedIn, sessionID(ctx))
		return identity{AttemptsLeft: maxMisses - a.misses}, nil
	}
	a.misses = 0
	a.verifiedIn[sessionID(ctx)] = true
	return identity{Verified: true, Balance: new(dollars(a.cents)), AttemptsLeft: maxMisses}, nil
}

func (s *shop) chargePayment(ctx context.Context, in paymentRequest) (payment, error) {
	a, err := s.account(in.AccountID)
	if err != nil {
		return payment{}, err
	}
	cents := math.Round(in.Amount * 100)
	switch {
	case sessionID(ctx) == "" || !a.verifiedIn[sessionID(ctx)]:
		return payment{}, fmt.Errorf("account %s is not verified", in.AccountID)
	case cents > float64(a.cents):
		return payment{}, fmt.Errorf("the amount is more than the balance of %.2f", dollars(a.cents))
	case cents <= 0 || cents/100 != in.Amount:
		return payment{}, errors.New("the amount must be above zero, in whole cents")
	case in.Card != "" && !cardNumber.MatchString(in.Card):
		return payment{}, errors.New("the card number must have 16 digits")
	case in.Card == declinedCard:
		return payment{}, errors.New("the card was declined")
	}
	a.cents -= int64(cents)
	s.payments++
	return payment{Confirmation: fmt.Sprintf("PAY-%d", 5000+s.payments), Amount: in.Amount, Balance: dollars(a.cents)}, nil
}

// account finds an account that is not locked.
func (s *shop) account(id string) (*account, error) {
	switch a := s.accounts[spoken(id)]; {
	case a == nil:
		return nil, fmt.Errorf("account %s not found", id)
	case a.misses >= maxMisses:
		return nil, fmt.Errorf("account %s is locked after %d failed attempts", id, maxMisses)
	default:
		return a, nil
	}
}

func sessionID(ctx context.Context) string {
	if session := server.ClientSessionFromContext(ctx); session != nil {
		return session.SessionID()
	}
	return ""
}

func dollars(cents int64) float64 { return float64(cents) / 100 }
