// Builds, prints, parses, copies and searches JSON documents with a header-only library, so many
// times. Nearly every call is of a template that the compiler inlines.
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

static nlohmann::json build(int rows)
{
    nlohmann::json document;
    for (int i = 0; i < rows; i++)
        document.push_back({{"id", i},
                            {"name", "row" + std::to_string(i)},
                            {"price", i / 8.0},
                            {"tags", {"new", i % 2 ? "odd" : "even"}}});
    return document;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a failure should end the run
int main(int count, char **arguments)
{
    long total = 0;
    for (long rounds = count > 1 ? std::strtol(arguments[1], nullptr, 10) : 1; rounds; rounds--) {
        const nlohmann::json built = build(2000);
        const nlohmann::json parsed = nlohmann::json::parse(built.dump());
        total += parsed == built;
        for (const auto &row : parsed)
            total += row["tags"][1] == "odd" ? row["id"].get<long>() : 0;
    }
    std::printf("%ld\n", total);
}
