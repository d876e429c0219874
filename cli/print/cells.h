#pragma once

#include "cli/print/table.h"
#include "shared/json/value.h"

namespace allot::cli {

/// An amount for people; "-" where it is null.
Cell amountCell(std::string_view resource, const json::Value& amount);
/// Text; "-" where it is null.
Cell textCell(const json::Value& text);
/// A resource's limits. If some containers have none, the cell gets a "+", and the table a note that explains it.
Cell limitCell(std::string_view resource, const json::Value& figures, Table& table);
/// A resource's usage, coloured by how near it is to the limit.
Cell usedCell(std::string_view resource, const json::Value& figures);
/// A bar of ten characters that stands for `whole`. Full blocks are used, and light ones are requested but not used.
Cell barCell(const json::Value& figures, const json::Value& whole);

/// Requested, limit and used, of CPU and of memory, and whatever else is requested.
void addRequestColumns(Table& table);
void addRequestCells(const json::Value& resources, std::vector<Cell>& row, Table& table);

/// The nodes of a subset or domain, and their requested and allocatable CPU and memory.
void addPoolColumns(Table& table);
void addPoolCells(int64_t nodes, const json::Value& resources, std::vector<Cell>& row);

/// A row for each resource of a node, or of a sum of nodes. With `only` empty, idle minor resources are left out.
Table allocatableTable(const std::string& title, const json::Value& items, const std::string& only,
                       const Terminal& terminal);

/// "3 Insufficient cpu, 1 Too many pods".
std::string reasonsText(const json::Value& reasons);

/// "2026-03-01 09:00:00", in UTC.
std::string shortTime(const json::Value& time);

}  // namespace allot::cli
