#include "arguments.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "versions.h"

namespace ftrace
{
namespace
{

const char mark_prefix[] = "ftrace.parameter.";

// The index of the parameter whose address this instruction gives.
std::optional<unsigned> as_mark(const llvm::Instruction &instruction)
{
    const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    llvm::StringRef text;
    unsigned index = 0;
    if (call && call->getIntrinsicID() == llvm::Intrinsic::var_annotation &&
        llvm::getConstantStringInfo(call->getArgOperand(1), text) &&
        text.consume_front(mark_prefix) && !text.getAsInteger(10, index))
        return index;
    return std::nullopt;
}

const char *spelling_of(const clang::NamedDecl &declaration)
{
    return declaration.getIdentifier() ? declaration.getIdentifier()->getNameStart() : "";
}

bool is_plain_char(clang::QualType type)
{
    return type->isCharType() && !type.isVolatileQualified() &&
           !type->isSpecificBuiltinType(clang::BuiltinType::SChar) &&
           !type->isSpecificBuiltinType(clang::BuiltinType::UChar);
}

// As ftrace_value_set_class() wants it, for an instance on char with the library's own defaults.
std::string class_name(const clang::CXXRecordDecl *record)
{
    const auto *instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
    if (!instance || !instance->isInStdNamespace())
        return "";
    for (const clang::TemplateArgument &argument : instance->getTemplateArgs().asArray()) {
        if (argument.getKind() != clang::TemplateArgument::Type)
            return "";
        const clang::CXXRecordDecl *helper = argument.getAsType()->getAsCXXRecordDecl();
        if (helper ? !helper->isInStdNamespace() : !is_plain_char(argument.getAsType()))
            return "";
    }
    std::string name = std::string(spelling_of(*instance)) + "<char>";
    for (const clang::DeclContext *scope = instance->getDeclContext(); scope;
         scope = scope->getParent())
        if (const auto *space = llvm::dyn_cast<clang::NamespaceDecl>(scope))
            name.insert(0, space->getName().str() + "::");
    return name;
}

ftrace_value_form float_form(const llvm::fltSemantics &semantics)
{
    switch (llvm::APFloat::semanticsPrecision(semantics)) {
    case 24:
    case 53:
    case 113:
        return FTRACE_FORM_FLOAT;
    case 64:
        return FTRACE_FORM_X87;
    default:
        return FTRACE_FORM_NONE;
    }
}

void describe_type(ftrace_source_value &value, clang::QualType type,
                   const clang::ASTContext &context)
{
    if (const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl()) {
        ftrace_value_set_class(&value, class_name(record).c_str());
        return;
    }
    if (type->isIncompleteType() || type->isBitIntType())
        return;
    if (type->isBooleanType())
        value.form = FTRACE_FORM_BOOL;
    else if (type->isIntegralOrEnumerationType())
        value.form =
            type->isSignedIntegerOrEnumerationType() ? FTRACE_FORM_SIGNED : FTRACE_FORM_UNSIGNED;
    else if (type->isRealFloatingType())
        value.form = float_form(context.getFloatTypeSemantics(type));
    else if (type->isPointerType())
        value.form =
            is_plain_char(type->getPointeeType()) ? FTRACE_FORM_C_STRING : FTRACE_FORM_POINTER;
    if (value.form)
        value.size = context.getTypeSizeInChars(type).getQuantity();
    if (const auto *list = llvm::dyn_cast_or_null<clang::EnumDecl>(type->getAsTagDecl()))
        for (const clang::EnumConstantDecl *each : list->enumerators())
            ftrace_value_add_enumerator(&value, spelling_of(*each),
                                        each->getInitVal().extOrTrunc(64).getZExtValue());
}

ftrace_source_value describe_value(clang::QualType type, ftrace_value_role role, const char *name,
                                   const clang::ASTContext &context)
{
    ftrace_source_value value{};
    clang::QualType referent = type.getNonReferenceType();
    value.is_indirect = type->isReferenceType();
    if (!value.is_indirect || !referent.isVolatileQualified())
        describe_type(value, referent, context);
    if (!value.form && type->isReferenceType()) {
        const clang::ArrayType *array = context.getAsArrayType(referent);
        value.form = array && is_plain_char(array->getElementType()) ? FTRACE_FORM_C_STRING
                                                                     : FTRACE_FORM_POINTER;
        value.size = sizeof(uint64_t);
        value.is_indirect = false;
    }
    value.role = role;
    value.name = name;
    return value;
}

using Words = llvm::SmallVector<llvm::Value *, 2>;

// Each in the type that the code generator stores it in, so that the memory can be optimised away.
Words load_words(llvm::IRBuilder<> &builder, const ftrace_source_value &value, llvm::Value *address)
{
    llvm::Type *pointer = pointer_to(builder.getInt8Ty()), *word = builder.getInt64Ty();
    llvm::SmallVector<llvm::Type *, 2> types;
    if (value.is_indirect ||
        ((value.form == FTRACE_FORM_POINTER || value.form == FTRACE_FORM_C_STRING) &&
         value.size == sizeof(uint64_t)))
        types = {pointer};
    else if (value.size > sizeof(uint64_t))
        types = {value.form == FTRACE_FORM_POINTER_LENGTH ? pointer : word,
                 value.form == FTRACE_FORM_LENGTH_POINTER ? pointer : word};
    else if (value.form == FTRACE_FORM_FLOAT)
        types = {value.size == sizeof(float) ? builder.getFloatTy() : builder.getDoubleTy()};
    else
        types = {builder.getIntNTy(8 * value.size)};
    Words words;
    for (llvm::Type *type : types) {
        llvm::Value *part = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), address,
                                                               sizeof(uint64_t) * words.size());
        words.push_back(builder.CreateAlignedLoad(
            type, builder.CreatePointerCast(part, pointer_to(type)), llvm::Align(1)));
    }
    return words;
}

Words split_into_words(llvm::IRBuilder<> &builder, llvm::Value *whole)
{
    llvm::Type *type = whole->getType(), *word = builder.getInt64Ty();
    if (type->isAggregateType())
        return {builder.CreateExtractValue(whole, 0), builder.CreateExtractValue(whole, 1)};
    if (type->isIntegerTy(1))
        return {builder.CreateZExt(whole, builder.getInt8Ty())};
    unsigned bits = type->getScalarSizeInBits();
    if (bits <= 64)
        return {whole};
    llvm::Value *wide = builder.CreateBitCast(whole, builder.getIntNTy(bits));
    return {builder.CreateTrunc(wide, word),
            builder.CreateTrunc(builder.CreateLShr(wide, 64), word)};
}

// A return with no exit just before it follows a tail call or a suspension, and has no result.
void place_result(llvm::ReturnInst &end, const ftrace_source_value &value, const Sites &sites)
{
    llvm::Instruction *exit = end.getPrevNode();
    if (!value.form || !exit || !as_site(*exit))
        return;
    llvm::IRBuilder<> builder(exit);
    llvm::Function &function = *end.getFunction();
    if (end.getReturnValue())
        sites.insert_value(value, split_into_words(builder, end.getReturnValue()), exit);
    else if (value.is_indirect && function.hasParamAttribute(0, llvm::Attribute::StructRet))
        sites.insert_value(value, function.getArg(0), exit);
}

} // namespace

void mark_parameters(clang::FunctionDecl &function)
{
    for (unsigned i = 0; i < function.getNumParams(); i++) {
        clang::ParmVarDecl *parameter = function.getParamDecl(i);
        std::string text = mark_prefix + std::to_string(i);
        if (parameter && llvm::none_of(parameter->specific_attrs<clang::AnnotateAttr>(),
                                       [&](auto *each) { return each->getAnnotation() == text; }))
            parameter->addAttr(
                clang::AnnotateAttr::CreateImplicit(function.getASTContext(), text, nullptr, 0));
    }
}

std::string place_values(llvm::Function &function, const clang::FunctionDecl &declaration,
                         const Sites &sites)
{
    // Only the definition has the names that count.
    const clang::FunctionDecl *source = &declaration;
    declaration.hasBody(source);
    const clang::ASTContext &context = source->getASTContext();
    const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(source);
    bool has_this = method && has_this_pointer(*method) && !clang::isLambdaCallOperator(method);

    std::vector<ftrace_source_value> values;
    if (has_this)
        values.push_back(describe_value(context.VoidPtrTy, FTRACE_ROLE_PARAMETER, "this", context));
    for (const clang::ParmVarDecl *each : source->parameters())
        values.push_back(
            describe_value(each->getType(), FTRACE_ROLE_PARAMETER, spelling_of(*each), context));
    values.push_back(
        describe_value(source->getReturnType(), FTRACE_ROLE_RESULT, "result", context));
    std::string text = owned(ftrace_values_text(sites.descriptor(), values.data(), values.size()));

    llvm::SmallVector<llvm::Instruction *> all(llvm::make_pointer_range(instructions(function)));
    for (llvm::Instruction *each : all) {
        if (auto site = as_site(*each); site && site->kind == FTRACE_SITE_ENTER && has_this) {
            unsigned index = function.hasParamAttribute(0, llvm::Attribute::StructRet);
            sites.insert_value(values.front(), function.getArg(index), each->getNextNode());
        } else if (auto index = as_mark(*each); index && *index < source->getNumParams()) {
            const ftrace_source_value &value = values[has_this + *index];
            if (!value.form)
                continue;
            llvm::IRBuilder<> builder(each);
            llvm::Value *address = each->getOperand(0);
            bool is_object =
                value.is_indirect && !source->getParamDecl(*index)->getType()->isReferenceType();
            sites.insert_value(
                value, is_object ? Words{address} : load_words(builder, value, address), each);
        } else if (auto *end = llvm::dyn_cast<llvm::ReturnInst>(each)) {
            place_result(*end, values.back(), sites);
        }
    }
    return text;
}

void remove_parameter_marks(llvm::Module &module)
{
    for (llvm::Function &function : module)
        for (llvm::Instruction &each : llvm::make_early_inc_range(instructions(function)))
            if (as_mark(each))
                each.eraseFromParent();
}

} // namespace ftrace
