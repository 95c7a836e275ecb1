#include "rules/schedule.h"

#include "base/exact.h"

#include <math.h>
#include <string.h>

enum { LONGEST_SCHEDULE = 200 };

/* scale (offset + n)^power. `exact` is a constant's value, or nullptr once that is irrational. */
typedef struct term {
    double scale, offset;
    fmpq *power, *exact;
} term;

typedef struct parser {
    job *job;
    const char *text, *at;
} parser;

[[noreturn]] static void refuse(const parser *p, const char *cause) {
    job_fail(p->job, RLSTAB_BAD_INPUT,
             "--step-size '%.200s' %s; write a constant such as 0.1, or a schedule such as 1/n or "
             "0.45/(10000+n)^0.6",
             p->text, cause);
}

static bool accept(parser *p, const char *token) {
    p->at += strspn(p->at, " ");
    if (strncasecmp(p->at, token, strlen(token)) != 0)
        return false;
    p->at += strlen(token);
    return true;
}

static bool is_constant(term t) { return fmpq_is_zero(t.power); }

static term constant(const parser *p, number exact) {
    term t = {exact.value, 0, new_fmpq(p->job, 1), new_fmpq(p->job, 1)};
    rational_from_number(t.exact, exact);
    return t;
}

/* In doubles 1/49*49 is below 1, and as an exponent would be cut to 0. */
static term rounded(term t) {
    t.scale = t.exact ? rational_nearest(t.exact) : t.scale;
    return t;
}

static term multiply(const parser *p, term a, term b) {
    if (!is_constant(a) && !is_constant(b) && a.offset != b.offset)
        refuse(p, "is not of the form a/(b+n)^c");
    term product = {a.scale * b.scale, is_constant(a) ? b.offset : a.offset, a.power,
                    b.exact ? a.exact : nullptr};
    fmpq_add(product.power, a.power, b.power);
    if (product.exact)
        fmpq_mul(product.exact, a.exact, b.exact);
    return rounded(product);
}

static term raise_to(const parser *p, term base, term exponent) {
    if (!exponent.exact)
        refuse(p, "has an exponent that is not a plain number or fraction");
    if (base.scale == 0 && exponent.scale < 0)
        refuse(p, "divides by zero");
    fmpq_mul(base.power, base.power, exponent.exact);
    base.scale = pow(base.scale, exponent.scale);
    bool stays_exact = base.exact && fmpz_is_one(fmpq_denref(exponent.exact)) &&
                       fabs(exponent.scale) * (double)fmpq_height_bits(base.exact) < 4000;
    if (stays_exact && !fmpq_is_zero(base.exact))
        fmpq_pow_si(base.exact, base.exact, (slong)exponent.scale);
    else
        base.exact = nullptr;
    return rounded(base);
}

static term add(const parser *p, term a, term b) {
    if (is_constant(a) && !is_constant(b))
        return add(p, b, a);
    if (!is_constant(b) || !(is_constant(a) || fmpq_is_one(a.power)))
        refuse(p, "is not of the form a/(b+n)^c");
    if (!is_constant(a))
        return (term){a.scale, a.offset + b.scale / a.scale, a.power, nullptr};
    if (!a.exact || !b.exact)
        return (term){a.scale + b.scale, 0, a.power, nullptr};
    fmpq_add(a.exact, a.exact, b.exact);
    return rounded(a);
}

static term read_sum(parser *p);

static term read_atom(parser *p) {
    bool is_root = accept(p, "sqrt(");
    if (is_root || accept(p, "(")) {
        term inner = read_sum(p);
        if (!accept(p, ")"))
            refuse(p, "lacks a closing parenthesis");
        return is_root ? raise_to(p, inner, constant(p, (number){0.5, nullptr})) : inner;
    }
    if (accept(p, "n")) {
        term n = {1, 0, new_fmpq(p->job, 1), nullptr};
        fmpq_one(n.power);
        return n;
    }
    size_t length = strspn(p->at, "0123456789.");
    if (!length)
        refuse(p, *p->at ? job_format(p->job, "cannot be read from '%s' on", p->at) : "ends early");
    if (p->at[length] == 'e' || p->at[length] == 'E')
        length += 1 + strspn(p->at + length + 1, "+-");
    length += strspn(p->at + length, "0123456789");
    const char *digits = job_format(p->job, "%.*s", (int)length, p->at);
    number literal;
    const char *fault = number_parse(digits, &literal);
    if (fault)
        refuse(p, job_format(p->job, "has %s, which %s", digits, fault));
    p->at += length;
    return constant(p, literal);
}

static term read_power(parser *p) {
    if (accept(p, "-"))
        return multiply(p, constant(p, (number){-1, nullptr}), read_power(p));
    term base = read_atom(p);
    return accept(p, "^") || accept(p, "**") ? raise_to(p, base, read_power(p)) : base;
}

static term read_product(parser *p) {
    for (term product = read_power(p);;) {
        if (accept(p, "*"))
            product = multiply(p, product, read_power(p));
        else if (accept(p, "/"))
            product = multiply(p, product,
                               raise_to(p, read_power(p), constant(p, (number){-1, nullptr})));
        else
            return product;
    }
}

static term read_sum(parser *p) {
    term sum = read_product(p);
    while (accept(p, "+") || *p->at == '-') /* the minus goes with the next product */
        sum = add(p, sum, read_product(p));
    return sum;
}

schedule schedule_parse(job *job, const char *text) {
    parser p = {job, text, text};
    if (strlen(text) > LONGEST_SCHEDULE)
        refuse(&p, "is longer than the limit of 200 characters");
    term t = read_sum(&p);
    if (*p.at)
        refuse(&p, job_format(job, "cannot be read from '%s' on", p.at));
    fmpq_neg(t.power, t.power);
    schedule s = {text, t.exact ? number_from_rational(job, t.exact) : (number){t.scale, nullptr},
                  t.offset, number_from_rational(job, t.power)};
    if (!(s.scale.value > 0 && isfinite(s.scale.value) && isfinite(s.exponent.value)))
        refuse(&p, "is not positive and finite");
    if (fmpq_sgn(t.power) < 0)
        refuse(&p, "grows with n");
    if (!is_constant(t) && !(s.offset > -1 && isfinite(s.offset) && s.exponent.value > 0))
        refuse(&p, "is not positive and finite from n = 1 on");
    return s;
}
