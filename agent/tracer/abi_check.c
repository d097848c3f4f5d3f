/* Compiled, never linked: fails the build if our declarations differ from NVIDIA's headers. */
#include <cupti.h>
#include <nvtx3/nvToolsExt.h>

#include "agent/tracer/cupti_abi.h"
#include "agent/tracer/nvtx_abi.h"
#include "proto/capture.pb-c.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs)

#define FIELD(our_struct, ours, their_type, theirs)                                     \
    _Static_assert(offsetof(struct our_struct, ours) == offsetof(their_type, theirs) && \
                       sizeof(__typeof__(((struct our_struct *)0)->ours)) ==            \
                           sizeof(__typeof__(((their_type *)0)->theirs)),               \
                   #their_type "." #theirs)

#define PROTOTYPE(name, parameters) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), unsigned parameters), #name);

CUPTI_FUNCTIONS(PROTOTYPE)
DRIVER_FUNCTIONS(PROTOTYPE)
#if CUPTI_API_VERSION >= 24
CUPTI_PER_CALL_FUNCTIONS(PROTOTYPE)
#endif

SAME(ACTIVITY_COPY, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME(ACTIVITY_MEMSET, CUPTI_ACTIVITY_KIND_MEMSET);
SAME(ACTIVITY_DRIVER_CALL, CUPTI_ACTIVITY_KIND_DRIVER);
SAME(ACTIVITY_RUNTIME_CALL, CUPTI_ACTIVITY_KIND_RUNTIME);
SAME(ACTIVITY_DEVICE, CUPTI_ACTIVITY_KIND_DEVICE);
SAME(ACTIVITY_KERNEL, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME(ACTIVITY_PEER_COPY, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME(ACTIVITY_SYNC, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION);
SAME(ACTIVITY_MEMORY_LIFETIME, CUPTI_ACTIVITY_KIND_MEMORY);
SAME(DOMAIN_DRIVER, CUPTI_CB_DOMAIN_DRIVER_API);
SAME(DOMAIN_RUNTIME, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME(DOMAIN_RESOURCE, CUPTI_CB_DOMAIN_RESOURCE);
SAME(RESULT_NO_MORE, CUPTI_ERROR_MAX_LIMIT_REACHED);
SAME(RESULT_NO_PRIVILEGE, CUPTI_ERROR_INSUFFICIENT_PRIVILEGES);
SAME(CALLBACK_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
SAME(CALLBACK_CONTEXT_ENDING, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
SAME(CALLBACK_STREAM_CREATED, CUPTI_CBID_RESOURCE_STREAM_CREATED);
SAME(FLUSH_FORCED, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME(THREAD_IDS_FROM_KERNEL, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
SAME(COPY_IS_ASYNC, CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC);
SAME(CALL_ENTERED, CUPTI_API_ENTER);
FIELD(callback_data, site, CUpti_CallbackData, callbackSite);
FIELD(callback_data, result, CUpti_CallbackData, functionReturnValue);
FIELD(callback_data, correlation, CUpti_CallbackData, correlationId);
FIELD(resource_data, context, CUpti_ResourceData, context);

#define COPY_DIRECTION(ours, theirs) \
    SAME(GPR__COPY_DIRECTION__COPY_##ours, CUPTI_ACTIVITY_MEMCPY_KIND_##theirs)
COPY_DIRECTION(HOST_TO_DEVICE, HTOD);
COPY_DIRECTION(DEVICE_TO_HOST, DTOH);
COPY_DIRECTION(HOST_TO_ARRAY, HTOA);
COPY_DIRECTION(ARRAY_TO_HOST, ATOH);
COPY_DIRECTION(ARRAY_TO_ARRAY, ATOA);
COPY_DIRECTION(ARRAY_TO_DEVICE, ATOD);
COPY_DIRECTION(DEVICE_TO_ARRAY, DTOA);
COPY_DIRECTION(DEVICE_TO_DEVICE, DTOD);
COPY_DIRECTION(HOST_TO_HOST, HTOH);
COPY_DIRECTION(PEER_TO_PEER, PTOP);

#define MEMORY_KIND(name) SAME(GPR__MEMORY_KIND__MEMORY_##name, CUPTI_ACTIVITY_MEMORY_KIND_##name)
MEMORY_KIND(PAGEABLE);
MEMORY_KIND(PINNED);
MEMORY_KIND(DEVICE);
MEMORY_KIND(ARRAY);
MEMORY_KIND(MANAGED);
MEMORY_KIND(DEVICE_STATIC);
MEMORY_KIND(MANAGED_STATIC);

#define SYNC_TYPE(ours, theirs) \
    SAME(GPR__SYNC_TYPE__SYNC_##ours, CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_##theirs)
SYNC_TYPE(EVENT, EVENT_SYNCHRONIZE);
SYNC_TYPE(STREAM_WAITS_FOR_EVENT, STREAM_WAIT_EVENT);
SYNC_TYPE(STREAM, STREAM_SYNCHRONIZE);
SYNC_TYPE(DEVICE, CONTEXT_SYNCHRONIZE);

#define KERNEL(type)                                                         \
    FIELD(activity_kernel, registers, type, registersPerThread);             \
    FIELD(activity_kernel, start, type, start);                              \
    FIELD(activity_kernel, end, type, end);                                  \
    FIELD(activity_kernel, device, type, deviceId);                          \
    FIELD(activity_kernel, context, type, contextId);                        \
    FIELD(activity_kernel, stream, type, streamId);                          \
    FIELD(activity_kernel, grid_x, type, gridX);                             \
    FIELD(activity_kernel, grid_y, type, gridY);                             \
    FIELD(activity_kernel, grid_z, type, gridZ);                             \
    FIELD(activity_kernel, block_x, type, blockX);                           \
    FIELD(activity_kernel, block_y, type, blockY);                           \
    FIELD(activity_kernel, block_z, type, blockZ);                           \
    FIELD(activity_kernel, static_shared_bytes, type, staticSharedMemory);   \
    FIELD(activity_kernel, dynamic_shared_bytes, type, dynamicSharedMemory); \
    FIELD(activity_kernel, correlation, type, correlationId);                \
    FIELD(activity_kernel, name, type, name)

#define TRANSFER(our_struct, type)                        \
    FIELD(our_struct, transfer.bytes, type, bytes);       \
    FIELD(our_struct, transfer.start, type, start);       \
    FIELD(our_struct, transfer.end, type, end);           \
    FIELD(our_struct, transfer.device, type, deviceId);   \
    FIELD(our_struct, transfer.context, type, contextId); \
    FIELD(our_struct, transfer.stream, type, streamId)

#define COPY(variant, type)                             \
    TRANSFER(activity_copy, type);                      \
    FIELD(activity_copy, direction, type, copyKind);    \
    FIELD(activity_copy, source_memory, type, srcKind); \
    FIELD(activity_copy, target_memory, type, dstKind); \
    FIELD(activity_copy, flags, type, flags);           \
    FIELD(activity_copy, variant.correlation, type, correlationId)

#define PEER_COPY(type)                                          \
    COPY(peer, type);                                            \
    FIELD(activity_copy, peer.source_device, type, srcDeviceId); \
    FIELD(activity_copy, peer.target_device, type, dstDeviceId)

#define MEMSET(type)                                          \
    TRANSFER(activity_memset, type);                          \
    FIELD(activity_memset, value, type, value);               \
    FIELD(activity_memset, correlation, type, correlationId); \
    FIELD(activity_memset, memory, type, memoryKind)

#define GRAPH(our_struct, node_field, graph_field, type) \
    FIELD(our_struct, node_field, type, graphNodeId);    \
    FIELD(our_struct, graph_field, type, graphId)

#define GPU_WORK(kernel, copy, memset)                         \
    KERNEL(kernel);                                            \
    COPY(local, copy);                                         \
    MEMSET(memset);                                            \
    GRAPH(activity_kernel, graph_node, graph, kernel);         \
    GRAPH(activity_copy, local.graph_node, local.graph, copy); \
    GRAPH(activity_memset, graph_node, graph, memset)

#define SYNC(their_type)                                          \
    FIELD(activity_sync, type, their_type, type);                 \
    FIELD(activity_sync, start, their_type, start);               \
    FIELD(activity_sync, end, their_type, end);                   \
    FIELD(activity_sync, correlation, their_type, correlationId); \
    FIELD(activity_sync, stream, their_type, streamId)

#define MEMORY_OPERATION(type)                                              \
    FIELD(activity_memory_operation, operation, type, memoryOperationType); \
    FIELD(activity_memory_operation, memory, type, memoryKind);             \
    FIELD(activity_memory_operation, correlation, type, correlationId);     \
    FIELD(activity_memory_operation, address, type, address);               \
    FIELD(activity_memory_operation, bytes, type, bytes);                   \
    FIELD(activity_memory_operation, time, type, timestamp);                \
    FIELD(activity_memory_operation, device, type, deviceId)

#define DEVICE(type)                                                        \
    FIELD(activity_device, memory_bytes, type, globalMemorySize);           \
    FIELD(activity_device, clock_khz, type, coreClockRate);                 \
    FIELD(activity_device, multiprocessors, type, numMultiprocessors);      \
    FIELD(activity_device, capability_major, type, computeCapabilityMajor); \
    FIELD(activity_device, capability_minor, type, computeCapabilityMinor); \
    FIELD(activity_device, id, type, id);                                   \
    FIELD(activity_device, uuid, type, uuid);                               \
    FIELD(activity_device, name, type, name)

/* The headers keep the records of earlier releases. These are 10.2's, which have no graph ids. */
KERNEL(CUpti_ActivityKernel4);
COPY(local, CUpti_ActivityMemcpy);
PEER_COPY(CUpti_ActivityMemcpy2);
MEMSET(CUpti_ActivityMemset);
SYNC(CUpti_ActivitySynchronization);
DEVICE(CUpti_ActivityDevice2);
_Static_assert(sizeof(CUpti_ActivityKernel4) <= offsetof(struct activity_kernel, graph_node) &&
                   sizeof(CUpti_ActivityMemcpy) <=
                       offsetof(struct activity_copy, local.graph_node) &&
                   sizeof(CUpti_ActivityMemcpy2) <=
                       offsetof(struct activity_copy, peer.graph_node) &&
                   sizeof(CUpti_ActivityMemset) <= offsetof(struct activity_memset, graph_node),
               "10.2's records end before the graph fields");

FIELD(activity_call, id, CUpti_ActivityAPI, cbid);
FIELD(activity_call, start, CUpti_ActivityAPI, start);
FIELD(activity_call, end, CUpti_ActivityAPI, end);
FIELD(activity_call, thread, CUpti_ActivityAPI, threadId);
FIELD(activity_call, correlation, CUpti_ActivityAPI, correlationId);
FIELD(activity_call, result, CUpti_ActivityAPI, returnValue);

FIELD(activity_memory_lifetime, memory, CUpti_ActivityMemory, memoryKind);
FIELD(activity_memory_lifetime, address, CUpti_ActivityMemory, address);
FIELD(activity_memory_lifetime, bytes, CUpti_ActivityMemory, bytes);
FIELD(activity_memory_lifetime, start, CUpti_ActivityMemory, start);
FIELD(activity_memory_lifetime, end, CUpti_ActivityMemory, end);
FIELD(activity_memory_lifetime, device, CUpti_ActivityMemory, deviceId);

#if CUPTI_API_VERSION >= 14 /* 11.4 */
SAME(ACTIVITY_MEMORY_OPERATION, CUPTI_ACTIVITY_KIND_MEMORY2);
SAME(OPERATION_RELEASE, CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE);
SAME(RESULT_ALREADY_SUBSCRIBED, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME(ATTRIBUTE_BUFFERS_ARE_ZEROED, CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER);
GPU_WORK(CUpti_ActivityKernel6, CUpti_ActivityMemcpy4, CUpti_ActivityMemset3);
PEER_COPY(CUpti_ActivityMemcpyPtoP3);
GRAPH(activity_copy, peer.graph_node, peer.graph, CUpti_ActivityMemcpyPtoP3);
MEMORY_OPERATION(CUpti_ActivityMemory2);
#endif

#if CUPTI_API_VERSION >= 18 /* 11.8 */
GPU_WORK(CUpti_ActivityKernel8, CUpti_ActivityMemcpy5, CUpti_ActivityMemset4);
PEER_COPY(CUpti_ActivityMemcpyPtoP4);
GRAPH(activity_copy, peer.graph_node, peer.graph, CUpti_ActivityMemcpyPtoP4);
MEMORY_OPERATION(CUpti_ActivityMemory3);
DEVICE(CUpti_ActivityDevice4);
#endif

#if CUPTI_API_VERSION >= 20 /* 12.2 */
GPU_WORK(CUpti_ActivityKernel9, CUpti_ActivityMemcpy5, CUpti_ActivityMemset4);
DEVICE(CUpti_ActivityDevice5);
#endif

#if CUPTI_API_VERSION >= 130000
GPU_WORK(CUpti_ActivityKernel10, CUpti_ActivityMemcpy6, CUpti_ActivityMemset4);
MEMORY_OPERATION(CUpti_ActivityMemory4);
SYNC(CUpti_ActivitySynchronization2);
#endif

SAME(NVTX_TABLE_CALLBACKS, NVTX_ETID_CALLBACKS);
SAME(NVTX_MODULE_CORE, NVTX_CB_MODULE_CORE);
SAME(NVTX_MODULE_DOMAINS, NVTX_CB_MODULE_CORE2);
SAME(NVTX_NOT_TRACKED, NVTX_NO_PUSH_POP_TRACKING);
SAME(NVTX_COLOR_IS_ARGB, NVTX_COLOR_ARGB);
SAME(NVTX_SLOT_MARK_EX, NVTX_CBID_CORE_MarkEx);
SAME(NVTX_SLOT_MARK_A, NVTX_CBID_CORE_MarkA);
SAME(NVTX_SLOT_MARK_W, NVTX_CBID_CORE_MarkW);
SAME(NVTX_SLOT_START_EX, NVTX_CBID_CORE_RangeStartEx);
SAME(NVTX_SLOT_START_A, NVTX_CBID_CORE_RangeStartA);
SAME(NVTX_SLOT_START_W, NVTX_CBID_CORE_RangeStartW);
SAME(NVTX_SLOT_END, NVTX_CBID_CORE_RangeEnd);
SAME(NVTX_SLOT_PUSH_EX, NVTX_CBID_CORE_RangePushEx);
SAME(NVTX_SLOT_PUSH_A, NVTX_CBID_CORE_RangePushA);
SAME(NVTX_SLOT_PUSH_W, NVTX_CBID_CORE_RangePushW);
SAME(NVTX_SLOT_POP, NVTX_CBID_CORE_RangePop);
SAME(NVTX_SLOT_NAME_THREAD_A, NVTX_CBID_CORE_NameOsThreadA);
SAME(NVTX_SLOT_NAME_THREAD_W, NVTX_CBID_CORE_NameOsThreadW);
SAME(NVTX_SLOT_DOMAIN_MARK, NVTX_CBID_CORE2_DomainMarkEx);
SAME(NVTX_SLOT_DOMAIN_START, NVTX_CBID_CORE2_DomainRangeStartEx);
SAME(NVTX_SLOT_DOMAIN_END, NVTX_CBID_CORE2_DomainRangeEnd);
SAME(NVTX_SLOT_DOMAIN_PUSH, NVTX_CBID_CORE2_DomainRangePushEx);
SAME(NVTX_SLOT_DOMAIN_POP, NVTX_CBID_CORE2_DomainRangePop);
SAME(NVTX_SLOT_REGISTER_A, NVTX_CBID_CORE2_DomainRegisterStringA);
SAME(NVTX_SLOT_REGISTER_W, NVTX_CBID_CORE2_DomainRegisterStringW);
SAME(NVTX_SLOT_CREATE_DOMAIN_A, NVTX_CBID_CORE2_DomainCreateA);
SAME(NVTX_SLOT_CREATE_DOMAIN_W, NVTX_CBID_CORE2_DomainCreateW);
SAME(NVTX_TEXT_NARROW, NVTX_MESSAGE_TYPE_ASCII);
SAME(NVTX_TEXT_WIDE, NVTX_MESSAGE_TYPE_UNICODE);
SAME(NVTX_TEXT_REGISTERED, NVTX_MESSAGE_TYPE_REGISTERED);
SAME(NVTX_VALUE_U64, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64);
SAME(NVTX_VALUE_I64, NVTX_PAYLOAD_TYPE_INT64);
SAME(NVTX_VALUE_DOUBLE, NVTX_PAYLOAD_TYPE_DOUBLE);
SAME(NVTX_VALUE_U32, NVTX_PAYLOAD_TYPE_UNSIGNED_INT32);
SAME(NVTX_VALUE_I32, NVTX_PAYLOAD_TYPE_INT32);
SAME(NVTX_VALUE_FLOAT, NVTX_PAYLOAD_TYPE_FLOAT);
FIELD(nvtx_attributes, category, nvtxEventAttributes_t, category);
FIELD(nvtx_attributes, color_type, nvtxEventAttributes_t, colorType);
FIELD(nvtx_attributes, color, nvtxEventAttributes_t, color);
FIELD(nvtx_attributes, payload_type, nvtxEventAttributes_t, payloadType);
FIELD(nvtx_attributes, payload, nvtxEventAttributes_t, payload);
FIELD(nvtx_attributes, message_type, nvtxEventAttributes_t, messageType);
FIELD(nvtx_attributes, message, nvtxEventAttributes_t, message);
FIELD(nvtx_callbacks, get_module_table, NvtxExportTableCallbacks, GetModuleFunctionTable);
